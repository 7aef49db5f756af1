"""The deterministic rules that the phases apply, as pure functions of JSON values."""
