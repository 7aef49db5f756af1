import { hasToken, signIn } from "../api";
import { t } from "../words";
import { Plain } from "./Prose";

/** Asks for the token, which an address in a stored report cannot hold. */
export function SignIn({ refusal }: { refusal?: string }) {
  const advice = t("Sign in with what `insight serve` printed when it started.");
  return (
    <div class="notice">
      <h2>{t("Sign in")}</h2>
      <Plain text={hasToken && refusal ? refusal : advice} />
      <form
        onSubmit={(event) => {
          event.preventDefault();
          signIn(String(new FormData(event.currentTarget).get("token")));
        }}
      >
        <input name="token" type="password" aria-label={t("Token")} required autofocus />
        <button class="primary">{t("Sign in")}</button>
      </form>
    </div>
  );
}
