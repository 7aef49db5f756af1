"""What the build, domain and wiki flows all do first."""

from ..schemas._errors import InsightError
from ..storage._config import DEFAULT_LANGUAGE, config_is_damaged, update_config
from ._run import Run


def begin(run: Run) -> None:
    """Tidy up, store the settings, and say what looks amiss."""
    options = run.options
    if config_is_damaged(run.shared):
        run.report.notices.append(
            f"{run.shared.config.name} is not a valid JSON object, so its settings were not used. "
            "Correct it, or give --language and --auto-update again."
        )
    if not options.dry_run:
        run.output.sweep()
        _apply_settings(run)
    if run.checkout.git_problem:
        run.report.notices.append(run.checkout.git_problem)
    if not (options.llm or options.dry_run):
        if options.model or options.max_tokens is not None or options.batch:
            run.report.notices.append("No model was asked. Add --llm to turn it on.")
        if options.language and run.language.partition("-")[0] != DEFAULT_LANGUAGE:
            run.report.notices.append(
                "Text derived without a model stays in English. "
                f"The language {run.language} is remembered for the prose that --llm adds."
            )


def _apply_settings(run: Run) -> None:
    options = run.options
    if options.auto_update and not run.checkout.in_git:
        raise InsightError("--auto-update needs a git repository. Try `insight watch` instead.")
    if options.auto_update is not None and run.checkout.in_git:
        from ..storage._git_hooks import set_hooks

        set_hooks(run.checkout.root, run.checkout.output, options.auto_update)
    update_config(run.shared, auto_update=options.auto_update, output_language=options.language)
