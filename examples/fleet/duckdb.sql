-- Mean GPU time a frame, by title, day and GPU. Run it in the folder that holds reports/.

-- One cut or empty file would fail the whole query, so such files are set aside and named. A whole
-- gzip member ends with its length when unpacked, which is at most 1032 times its own.
CREATE TEMPORARY TABLE files AS
SELECT filename,
       coalesce(ends_with(member, '03000000000000000000')
                OR packed > 40 AND unpacked BETWEEN packed / 2 AND packed * 1032, false) AS whole
FROM (
    SELECT filename,
           regexp_split_to_array(hex(content[-1000000:]), '1F8B080[04]00000000')[-1] AS member,
           length(member) / 2 AS packed,
           TRY_CAST('0x' || member[-2:] || member[-4:-3] || member[-6:-5] || member[-8:-7]
                    AS BIGINT) AS unpacked
    FROM read_blob('reports/**/*.jsonl.gz'));
SET VARIABLE whole_files = (
    SELECT coalesce(list(filename) FILTER (whole), error('all are cut: ' || list(filename)::TEXT))
    FROM files);

-- Naming the columns keeps DuckDB from building the events, which are most of each line.
CREATE TEMPORARY VIEW frames AS
FROM read_json(getvariable('whole_files'), format = 'newline_delimited', hive_partitioning = true,
               filename = true, maximum_object_size = 268435456,
               columns = {gpu: 'VARCHAR', timing: 'VARCHAR', boundary: 'VARCHAR', context: 'BIGINT',
                   summary:
                   'STRUCT(computeMs DOUBLE, renderMs DOUBLE, barrierMs DOUBLE, totalMs DOUBLE)'});

SELECT title, date, gpu, sum(shown) AS frames,
       sum(summary.computeMs) / sum(shown) AS compute,
       sum(summary.renderMs) / sum(shown) AS render,
       sum(summary.barrierMs) / sum(shown) AS barrier,
       sum(summary.totalMs - summary.computeMs - summary.renderMs - summary.barrierMs)
           / sum(shown) AS other
FROM (
    -- The work of a context that never swaps, beside one that does, counts; its frames do not.
    SELECT *, CAST(boundary = 'exit'
                   OR bool_or(boundary = 'swap') OVER (PARTITION BY filename, context)
                   OR NOT bool_or(boundary = 'swap') OVER (PARTITION BY filename) AS INT) AS shown
    FROM frames)
WHERE timing <> 'none'
GROUP BY title, date, gpu
UNION ALL BY NAME
SELECT filename AS cut_file FROM files WHERE NOT whole
ORDER BY title, date, gpu, cut_file;
