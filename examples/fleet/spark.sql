-- Mean GPU time a frame, by title, day and GPU. Run it in the folder that holds reports/.
CREATE TEMPORARY VIEW frames (
    gpu STRING, timing STRING,
    summary STRUCT<computeMs: DOUBLE, renderMs: DOUBLE, barrierMs: DOUBLE, totalMs: DOUBLE>)
USING json OPTIONS (path 'reports', pathGlobFilter '*.jsonl.gz');

SELECT title, date, gpu, count(*) AS frames,
       avg(summary.computeMs) AS compute,
       avg(summary.renderMs) AS render,
       avg(summary.barrierMs) AS barrier,
       avg(summary.totalMs - summary.computeMs - summary.renderMs - summary.barrierMs) AS other
FROM frames
WHERE timing <> 'none'
GROUP BY title, date, gpu
ORDER BY title, date, gpu;
