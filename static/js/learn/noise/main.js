import { openLesson } from "../kit/lesson.js";
import { tally } from "./tally.js";
import { twoBands } from "./two-bands.js";

openLesson(twoBands, tally);
