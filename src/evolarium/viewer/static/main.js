// Each module wires up its own part of the page when it loads.

import "./run/census.js";
import "./run/challenge.js";
import "./drawers/charts.js";
import "./run/then-and-now.js";
import "./descent/ancestors.js";
import "./descent/distributions.js";
import "./drawers/drawers.js";
import "./home/gallery.js";
import "./drawers/hands.js";
import "./home/home.js";
import "./inspector/inspector.js";
import "./drawers/keys.js";
import "./run/lesson.js";
import "./home/library.js";
import "./core/messages.js";
import "./run/milestones.js";
import "./home/new-run.js";
import "./run/compared-runs.js";
import "./drawers/pause-when.js";
import "./inspector/responses.js";
import "./drawers/save.js";
import "./drawers/share.js";
import "./run/time.js";
import "./run/timeline.js";
import "./run/tree.js";
import "./drawers/verdict.js";
import { begin } from "./core/address.js";

begin();
