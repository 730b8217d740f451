// Each module wires up its own part of the page when it loads.

import "./census.js";
import "./charts.js";
import "./compare.js";
import "./drawers.js";
import "./gallery.js";
import "./hands.js";
import "./inspector.js";
import "./keys.js";
import "./messages.js";
import "./save.js";
import "./time.js";
import "./verdict.js";
import { connect } from "./connection.js";

// The token is in a cookie by now, and need not show on a projector.
history.replaceState(null, "", location.pathname);
connect();
