// The server writes for programs, of ids, routes and fields. This puts its messages in the page's words.

/** A field is known by the verb before it, since any other quoted word may be the user's own. */
const ADVICE = /\b(?:[Ss]et|[Rr]aise|[Ll]ower) (?:its )?'[a-z_.]+'(?:(?:,| or|, or) '[a-z_.]+')*/g;
const FIELD = /'([a-z_.]+)'/g;
const NAMES = new Map([
  ["decimal", "decimal mark"],
  ["missing", "missing values"],
  ["skip_lines", "lines to leave out"],
  ["keep_lines", "lines to keep"],
  ["max_size", "largest size"],
  ["cv.folds", "number of folds"],
  ["k", "basis size"],
]);

/** @param {string} field */
const called = (field) => NAMES.get(field) ?? field.replaceAll("_", " ");

/** @type {[RegExp, string][]} */
const PHRASES = [
  [/^No dataset has the id .*/s, "Batten does not have this table. It may have been deleted."],
  [/^No model has the id .*/s, "No model is at this address. It may have been deleted."],
  [/Read it again first\.$/, "Give Batten the file again."],
  [/^No job has the id .*/s, "Batten no longer has the result of this work. Try again."],
  [/^No route answers .*/s, "This address is damaged. Use the whole link, or start again from Datasets."],
  [/^The file of dataset '[^']*' is/, "Batten's copy of this table is"],
  [/ under the request id (\S+)\.$/, " under “$1”."],
  [/Upload the data as a dataset, and send its id\.$/, "Send the rows as a file."],
  [/, or use the route \/grouped\./, ", or use the Groups tab."],
  [/\buse fits\/additive\b/i, "Use the Additive tab"],
  [/, or use fits\/mart\.$/, ", or use boosted trees."],
  [/(It stays text until you) set '(?:decimal|date_order)' to .*$/, "$1 choose how to read it."],
  [/(until you treat them as missing): list them in 'missing'.*$/, "$1, or use them as categories."],
  [/'header_row' to 0\b/, "'header_row' to “No header”"],
  [/^'header_row' is/, "The header row is"],
  [/^'skip_lines' leaves out every row\. .*/, "That would leave out every row."],
  [/ To keep it, set 'fault_codes' to false\.$/, ""],
  [/ To drop them, set 'missing' to 'drop'\.$/, ""],
  [/only if 'missing' is set to 'fill'\.$/, "only if you ask."],
  [/, give 'levels'\.$/, ", move them under Order of levels."],
  [/the order of 'levels'/, "the order of levels"],
  [/ For hazard ratios, set 'family' .*$/s, ""],
  [/, move ('.*') to 'strata'\.$/s, ", stratify by $1."],
  [/name it as 'event'/i, "choose it under Event"],
  [
    / comes twice among 'y', 'status', 'start', 'origin' and 'strata'/,
    " comes twice among Time, Status, Start, Origin and Stratify by",
  ],
  [/ with 'until'\.$/, " with Censor at, under Follow-up."],
  [/Raise 'until'/, "Raise Censor at"],
  [/^'y'( needs the time since)/, "The Time$1"],
  [/^'start'( needs the time since)/, "The Start$1"],
  [/Name (the column of dates on which it began) as 'origin'/, "Choose $1 as the Origin, under Follow-up"],
  [/the 'start' is past the time(.*)so 'y' is no duration/s, "the Start is past the Time$1so the Time is no duration"],
  [/leave such rows out with 'where'/, "leave such rows out under Rows"],
  [/Give 'survival_by' a column/, "Choose a column"],
  [/^'survival_by' needs/, "This needs"],
  [/^A 'subject' cannot/, "A Subject cannot"],
  [/^In 'reference'/, "In the reference"],
  [/^In 'where', /, "In the filter under Rows, "],
  [/\beach fails 'where',/, "each fails the filter,"],
];

/** @param {string} message */
export const plainly = (message) =>
  PHRASES.reduce((text, [phrase, words]) => text.replace(phrase, words), message).replace(ADVICE, (advice) =>
    advice.replace(FIELD, (_, field) => `the ${called(field)}`).replace("its the", "its"),
  );

/** The fields that a message suggests setting. @param {string} message */
export const advisedFields = (message) =>
  (message.match(ADVICE) ?? []).flatMap((advice) => [...advice.matchAll(FIELD)].map(([, field]) => field));
