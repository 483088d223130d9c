import { openLesson } from "../kit/lesson.js";
import { balls } from "./balls.js";
import { rules } from "./rules.js";

openLesson(balls, rules);
