-- Mean GPU time a frame, by title, day and GPU. Run it in the folder that holds reports/.
-- Naming the columns keeps DuckDB from building the events, which are most of each line.
SELECT title, date, gpu, count(*) AS frames,
       avg(summary.computeMs) AS compute,
       avg(summary.renderMs) AS render,
       avg(summary.barrierMs) AS barrier,
       avg(summary.totalMs - summary.computeMs - summary.renderMs - summary.barrierMs) AS other
FROM read_json('reports/**/*.jsonl.gz', format = 'newline_delimited', hive_partitioning = true,
               maximum_object_size = 268435456,
               columns = {gpu: 'VARCHAR', timing: 'VARCHAR', summary:
                   'STRUCT(computeMs DOUBLE, renderMs DOUBLE, barrierMs DOUBLE, totalMs DOUBLE)'})
WHERE timing <> 'none'
GROUP BY ALL
ORDER BY ALL;
