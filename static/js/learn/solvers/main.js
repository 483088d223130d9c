import { openLesson } from "../kit/lesson.js";
import { bestQ } from "./best-q.js";
import { race } from "./race.js";

openLesson(race, bestQ);
