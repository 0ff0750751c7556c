#include "cli/process/machine.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "report/format/json/value.h"
#include "util/clock.h"
#include "util/path.h"
#include "util/text.h"

#define PERIOD_NS (500 * NS_PER_MS) /* polling NVML fast can make a game stutter */
#define CPU_FOLDER "/sys/devices/system/cpu/"
#define CARD_FOLDER "/sys/class/drm/%s/device/"

static const char *const throttle_names[THROTTLE_COUNT] = {
    "the CPU's heat", "a CPU quota", "the GPU's heat", "the GPU's power limit"};

/* The largest of the numbers that follow `label` in the files that match, or NAN. */
static double largest(const char *label, const char *format, const char *name) {
	SCOPED struct buffer pattern = {0};
	SCOPED struct buffer text = {0};
	double most = NAN;
	glob_t found;
	buffer_printf(&pattern, format, name);
	glob(buffer_text(&pattern), GLOB_BRACE | GLOB_NOSORT, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *number = strstr(file_read(&text, found.gl_pathv[i]), label);
		most = number != NULL && text.count > 0 ? fmax(most, strtod(number + strlen(label), NULL))
		                                        : most;
	}
	globfree(&found);
	return most;
}

static double cpu_celsius(void) {
	return largest("",
	               "/sys/bus/{platform/drivers/coretemp,pci/drivers/k10temp}/*/hwmon/hwmon*/"
	               "temp1_input%s",
	               "") /
	       1000;
}

/* The periods in which our cgroup has used up its quota. */
static double count_quota_stops(void) {
	SCOPED struct buffer text = {0};
	char *group = strstr(file_read(&text, "/proc/self/cgroup"), "0::");
	return group != NULL ? largest("nr_throttled ", "/sys/fs/cgroup%s/cpu.stat",
	                               strsep(&group, "\n") + strlen("0::"))
	                     : NAN;
}

/* Only the GPU that is in use is asked, since asking wakes a sleeping one. */
static void find_gpu(struct machine *machine, pid_t pid) {
	char pattern[48];
	glob_t links;
	snprintf(pattern, sizeof(pattern), "/proc/%d/fd/*", pid);
	glob(pattern, GLOB_NOSORT, NULL, &links);
	for (size_t i = 0; i < links.gl_pathc && machine->nvidia == NULL; i++) {
		char device[sizeof(machine->card)] = "";
		uint64_t minor;
		const char *rest = device + strlen("/dev/nvidia");
		(void)!readlink(links.gl_pathv[i], device, sizeof(device) - 1);
		if (strncmp(device, "/dev/dri/", strlen("/dev/dri/")) == 0) {
			snprintf(machine->card, sizeof(machine->card), "%s", path_name(device));
		} else if (strncmp(device, "/dev/nvidia", strlen("/dev/nvidia")) == 0 &&
		           text_take_digits(&rest, &minor) > 0) {
			machine->nvidia = nvidia_open((unsigned)minor);
		}
	}
	globfree(&links);
}

/* The files of amdgpu, i915 and xe. */
static struct gpu_state read_card(const char *card) {
	return (struct gpu_state){
	    fmax(largest("", CARD_FOLDER "hwmon/hwmon*/freq1_input", card) / 1e6,
	         largest("", CARD_FOLDER "{drm/card*/gt_act_freq_mhz,tile*/gt*/freq0/act_freq}", card)),
	    largest("", CARD_FOLDER "hwmon/hwmon*/temp[12]_input", card) / 1000,
	    largest("",
	            CARD_FOLDER
	            "{drm/card*/gt/gt*/throttle_,tile*/gt*/freq0/throttle/}reason_{thermal,prochot}",
	            card) > 0,
	    false};
}

void machine_watch(struct machine *machine, const struct pid_list *program) {
	for (size_t i = 0; i < program->count && machine->nvidia == NULL && machine->card[0] == '\0';
	     i++) {
		find_gpu(machine, program->items[i]);
	}
	struct gpu_state gpu = machine->nvidia != NULL    ? nvidia_read(machine->nvidia)
	                       : machine->card[0] != '\0' ? read_card(machine->card)
	                                                  : (struct gpu_state){NAN, NAN};
	const double counters[] = {
	    largest("", CPU_FOLDER "cpu0/thermal_throttle/%s_throttle_count", "package"),
	    count_quota_stops()};
	unsigned throttles = gpu.is_hot << THROTTLE_GPU_HEAT | gpu.lacks_power << THROTTLE_GPU_POWER;
	for (size_t i = 0; i < LENGTH(counters); i++) {
		throttles |= (unsigned)(machine->due_ns != 0 && counters[i] > machine->counters[i]) << i;
		machine->counters[i] = counters[i];
	}
	/* Idle cores lower their clocks, so the fastest one counts. */
	const double figures[MACHINE_FIGURES] = {
	    largest("", "/proc/%s", "loadavg"),
	    largest("", CPU_FOLDER "cpufreq/policy*/%s", "scaling_cur_freq") / 1000,
	    cpu_celsius(),
	    gpu.mhz,
	    gpu.celsius,
	    machine->due_ns != 0 ? (double)(throttles != 0) : NAN};
	for (int i = 0; i < MACHINE_FIGURES; i++) {
		machine->sums[i] += isnan(figures[i]) ? 0 : figures[i];
		machine->samples[i] += !isnan(figures[i]);
	}
	machine->throttles |= throttles;
	machine->due_ns = clock_now() + PERIOD_NS;
}

/* Not every architecture gives a model. */
static json_t *describe_processor(void) {
	SCOPED struct buffer text = {0};
	struct buffer words = {0};
	char model[128];
	const char *line = strstr(file_read(&text, "/proc/cpuinfo"), "model name");
	if (line != NULL && sscanf(line, "model name : %127[^\n]", model) == 1) {
		buffer_printf(&words, "%s, ", model);
	}
	buffer_printf(&words, "%d CPUs", get_nprocs());
	return json_take_text(&words);
}

json_t *machine_state(const struct machine *machine) {
	static const char *const keys[MACHINE_FIGURES] = MACHINE_KEYS;
	SCOPED struct buffer causes = {0};
	json_t *json = json_pack("{so}", PROCESSOR_KEY, describe_processor());
	for (int i = 0; i < MACHINE_FIGURES; i++) {
		if (machine->samples[i] > 0) {
			json_object_set_new(
			    json, keys[i],
			    json_real(round(100 * machine->sums[i] / machine->samples[i]) / 100));
		}
	}
	for (int i = 0; i < THROTTLE_COUNT; i++) {
		if (machine->throttles & 1U << i) {
			buffer_printf(&causes, "%s%s", causes.count > 0 ? " and " : "", throttle_names[i]);
		}
	}
	if (causes.count > 0) {
		json_object_set_new(json, THROTTLED_BY_KEY, json_string(buffer_text(&causes)));
	}
	return json;
}
