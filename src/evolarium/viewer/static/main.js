// Each module wires up its own part of the page when it loads.

import "./census.js";
import "./challenge.js";
import "./charts.js";
import "./compare.js";
import "./drawers.js";
import "./gallery.js";
import "./hands.js";
import "./home.js";
import "./inspector.js";
import "./keys.js";
import "./lesson.js";
import "./library.js";
import "./messages.js";
import "./milestones.js";
import "./new-run.js";
import "./pair.js";
import "./pause-when.js";
import "./responses.js";
import "./save.js";
import "./time.js";
import "./timeline.js";
import "./tree.js";
import "./verdict.js";
import { begin } from "./address.js";

begin();
