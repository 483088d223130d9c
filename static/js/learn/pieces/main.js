import { openLesson } from "../kit/lesson.js";
import { edges } from "./edges.js";
import { joins } from "./joins.js";
import { threePoints } from "./three-points.js";

openLesson(joins, edges, threePoints);
