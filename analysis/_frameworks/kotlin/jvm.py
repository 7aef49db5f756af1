"""Java's frameworks, which Kotlin uses in the same way."""

from .. import frameworks_for

FRAMEWORKS = tuple(each for each in frameworks_for("java") if each.name != "Lombok")
