import { serve } from "../workers";
import { layOut } from "./layout";

serve(layOut);
