import { openLesson } from "../kit/lesson.js";
import { kernels } from "./kernels.js";
import { spectrum } from "./spectrum.js";

openLesson(kernels, spectrum);
