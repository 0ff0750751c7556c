// Runs a file of SQL in DuckDB, and prints the rows as JSON.

import { readFileSync } from "node:fs";
import { DuckDBInstance } from "@duckdb/node-api";

const connection = await (await DuckDBInstance.create()).connect();
const result = await connection.runAndReadAll(readFileSync(process.argv[2], "utf8"));
console.log(JSON.stringify(result.getRowObjectsJson()));
