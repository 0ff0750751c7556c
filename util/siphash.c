#include "util/hash.h"

static uint64_t rotate(uint64_t value, int bits) {
	return value << bits | value >> (64 - bits);
}

static void half_round(uint64_t *a, uint64_t *b, uint64_t *c, uint64_t *d, int b_bits, int d_bits) {
	*a += *b;
	*c += *d;
	*b = rotate(*b, b_bits) ^ *a;
	*d = rotate(*d, d_bits) ^ *c;
	*a = rotate(*a, 32);
}

static void mix(uint64_t v[4], int rounds) {
	while (rounds-- > 0) {
		half_round(&v[0], &v[1], &v[2], &v[3], 13, 16);
		half_round(&v[2], &v[1], &v[0], &v[3], 17, 21);
	}
}

uint64_t siphash(const uint64_t key[2], const void *bytes, size_t size) {
	uint64_t v[4] = {key[0] ^ 0x736f6d6570736575, key[1] ^ 0x646f72616e646f6d,
	                 key[0] ^ 0x6c7967656e657261, key[1] ^ 0x7465646279746573};
	for (size_t at = 0; at <= size; at += 8) {
		uint64_t word = size - at < 8 ? (uint64_t)size << 56 : 0;
		for (size_t i = 0; i < 8 && at + i < size; i++) {
			word |= (uint64_t)((const uint8_t *)bytes)[at + i] << 8 * i;
		}
		v[3] ^= word;
		mix(v, 2);
		v[0] ^= word;
	}
	v[2] ^= 0xff;
	mix(v, 4);
	return v[0] ^ v[1] ^ v[2] ^ v[3];
}
