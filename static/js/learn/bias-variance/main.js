import { openLesson } from "../kit/lesson.js";
import { errors } from "./errors.js";
import { threeFits } from "./three-fits.js";

openLesson(threeFits, errors);
