import { serve } from "../workers";
import { tokensOf } from "./markdown";

serve(tokensOf);
