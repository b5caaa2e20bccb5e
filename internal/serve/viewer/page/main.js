// The viewer's page. Each view subscribes to the store when it is imported.

import "./banners.js";
import "./board.js";
import "./commands.js";
import "./edits.js";
import "./growth.js";
import "./overview.js";
import "./plot.js";
import "./summary.js";
import { watch } from "./session.js";

watch();
