-- Mean GPU time a frame, by title, day and GPU. Run it in the folder that holds reports/.
CREATE TEMPORARY VIEW frames (
    gpu STRING, timing STRING, boundary STRING, context BIGINT,
    summary STRUCT<computeMs: DOUBLE, renderMs: DOUBLE, barrierMs: DOUBLE, totalMs: DOUBLE>)
USING json OPTIONS (path 'reports', pathGlobFilter '*.jsonl.gz');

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
    FROM (SELECT *, input_file_name() AS filename FROM frames))
WHERE timing <> 'none'
GROUP BY title, date, gpu
ORDER BY title, date, gpu;
