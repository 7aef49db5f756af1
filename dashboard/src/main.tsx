import { render } from "preact";
import { App } from "./App";
import "./styles/theme.css";
import "./styles/page.css";
import "./styles/panel.css";
import "./styles/drawing.css";

render(<App />, document.body);
