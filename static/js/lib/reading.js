// How a file was read, in the page's words and not the API's.
import { counted, number } from "./format.js";

/** The choices of each option that has a fixed few. */
export const CHOICES = {
  encoding: new Map([
    ["utf-8", "UTF-8"],
    ["utf-16", "UTF-16"],
    ["cp1252", "Western, 1252"],
    ["cp1250", "Central European, 1250"],
    ["cp1251", "Cyrillic, 1251"],
    ["cp1253", "Greek, 1253"],
    ["cp1254", "Turkish, 1254"],
    ["cp1257", "Baltic, 1257"],
    ["mac-roman", "Mac Roman"],
    ["cp850", "DOS, 850"],
    ["cp932", "Japanese, 932"],
    ["gb18030", "Chinese, GB 18030"],
    ["big5", "Chinese, Big5"],
    ["cp949", "Korean, 949"],
  ]),
  delimiter: new Map([
    [",", "Commas"],
    [";", "Semicolons"],
    ["\t", "Tabs"],
    ["|", "Pipes"],
    [" ", "Spaces"],
  ]),
  decimal: new Map([
    [".", "Decimal point"],
    [",", "Decimal comma"],
  ]),
  date_order: new Map([
    ["dmy", "Day first"],
    ["mdy", "Month first"],
    ["ymd", "Year first"],
  ]),
};

export const LABELS = {
  sheet: "Sheet",
  encoding: "Encoding",
  delimiter: "Delimiter",
  header_row: "Header row",
  decimal: "Decimal mark",
  date_order: "Date order",
  missing: "Missing values",
};

/** @param {string} code */
export const encodingName = (code) => CHOICES.encoding.get(code.replace(/-sig$/, "")) ?? code.toUpperCase();

/** What places in the file are counted in. @param {Dataset} dataset */
export const unitOf = ({ format }) => (format.kind === "text" ? "line" : "row");

/** @param {Dataset} dataset */
export function description({ rows, column_count, format }) {
  const { kind, encoding, delimiter, sheet } = format;
  return [
    `${counted(rows, "row")} × ${counted(column_count, "column")}`,
    { text: "", workbook: "", parquet: "Parquet", stata: "Stata", spss: "SPSS", sas: "SAS" }[kind],
    sheet && `sheet “${sheet}”`,
    encoding && encodingName(encoding),
    delimiter && `split at ${CHOICES.delimiter.get(delimiter)?.toLowerCase() ?? delimiter}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** @param {Column} column */
export const isHeldByCells = (column) => Boolean(column.dirty) && column.type === "text";

/** Whether it stays text, and out of every fit, until the user decides. @param {Column} column */
export const isUndecided = (column) => Boolean(column.question) || isHeldByCells(column);

/** @param {{name: string}[]} columns */
export function namesOf(columns, most = 3) {
  const names = columns.slice(0, most).map(({ name }) => `“${name}”`);
  if (columns.length > most) names.push(`${number(columns.length - most)} more`);
  return new Intl.ListFormat("en-GB").format(names);
}
