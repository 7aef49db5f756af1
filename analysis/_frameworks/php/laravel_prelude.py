"""Just enough of Laravel's classes, in PHP, to follow a model through queries and collections.

They have names of their own, and `laravel_types` makes them supertypes of the project's classes.
Under their real names, a declared `HasMany` or `Model` would hide the type that a body shows.
"""

from .names import lower

FINDERS = lower(
    "find findOr findOrFail findOrNew first firstOr firstOrFail firstOrNew firstWhere sole"
)
LOADERS = lower("all cursor cursorPaginate findMany get lazy lazyById paginate simplePaginate")
CREATORS = lower("create createOrFirst createQuietly firstOrCreate forceCreate updateOrCreate")
OTHER_READS = lower("avg chunk chunkById count doesntExist each exists max min pluck sum value")
OTHER_WRITES = lower(
    "createMany decrement delete deleteQuietly destroy forceDelete increment insert insertGetId"
    " insertOrIgnore insertUsing restore save saveMany saveOrFail saveQuietly touch truncate update"
    " updateOrFail updateOrInsert updateQuietly upsert"
)
JOINS = lower("crossJoin join leftJoin rightJoin")
CLAUSES = JOINS + lower(
    "addSelect as clone distinct doesntHave forPage from groupBy has having havingRaw inRandomOrder"
    " latest latestOfMany limit lockForUpdate newModelQuery newQuery offset ofMany oldest"
    " oldestOfMany on onlyTrashed orderBy orderByDesc orderByRaw orWhereHas orWhereIn"
    " orWhereNotNull orWhereNull orWhereRaw query reorder select selectRaw skip take using"
    " whereBelongsTo whereBetween whereColumn whereDate whereDoesntHave whereExists whereHas"
    " whereIn whereJsonContains whereKey whereKeyNot whereLike whereNotIn whereNotNull whereNull"
    " wherePivot whereRaw whereRelation with withCount withDefault withExists without"
    " withoutGlobalScope withoutGlobalScopes withPivot withSum withTimestamps withTrashed"
    " withWhereHas"
)
GROUPINGS = lower("orWhere tap where whereNot")
TO_ONE = lower("belongsTo hasOne hasOneThrough morphOne")
TO_MANY = lower("belongsToMany hasMany hasManyThrough morphedByMany morphMany morphToMany")


def _methods(names: tuple[str, ...], returns: str, *parameters: str, generic: bool = False) -> str:
    tags = ["@template R"] * generic + [f"@param {t} $p{n}" for n, t in enumerate(parameters)]
    comment = "\n".join([*tags, f"@return {returns}"])
    listed = ", ".join(f"$p{n}" for n in range(len(parameters)))
    return "".join(f"/** {comment} */ function {name}({listed}) {{}}\n" for name in names)


def _querying(model: str, query: str) -> str:
    many = f"LaravelCollection<{model}>"
    return (
        _methods(FINDERS + CREATORS + ("make",), model)
        + _methods(LOADERS, many)
        + _methods(CLAUSES, query)
        + _methods(GROUPINGS, query, f"callable({query})")
        + _methods(("when", "unless"), query, "mixed", f"callable({query})")
        + _methods(("chunk", "chunkbyid"), "bool", "int", f"callable({many})")
        + _methods(("each",), "bool", f"callable({model})")
        + _methods(tuple(n for n in OTHER_READS if not n.startswith(("chunk", "each"))), "mixed")
        + _methods(OTHER_WRITES, "mixed")
    )


_KEEPING = lower(
    "each filter keyBy load loadMissing merge reject reverse shuffle slice sort sortBy sortByDesc"
    " take unique values where whereIn withQueryString"
)
_PICKING = lower("find first firstOrFail firstWhere get last pop shift sole")
_REFRESHING = lower("fill forceFill fresh load loadCount loadMissing refresh replicate")

PRELUDE = f"""
/** @template T
    @implements Traversable<T>
    @implements ArrayAccess<T> */
class LaravelCollection implements Traversable, ArrayAccess {{
{_methods(_KEEPING, "static", "callable(T)")}
{_methods(_PICKING, "T", "callable(T)")}
{_methods(lower("contains every flatMap groupBy mapWithKeys sum"), "mixed", "callable(T)")}
{_methods(("map", "transform"), "LaravelCollection<R>", "callable(T): R", generic=True)}
{_methods(("all", "items"), "array<T>")}
}}
/** A query passes what it lacks on to its model's scopes.
    @template T
    @mixin T */
class EloquentQuery {{
{_querying("T", "static")}
}}
/** @template T */
class EloquentFactory {{
{_methods(lower("create createOne createQuietly make makeOne"), "T")}
{_methods(lower("for has hasAttached recycle state"), "static")}
{_methods(("createmany",), "LaravelCollection<T>")}
}}
class EloquentModel {{
{_querying("static", "EloquentQuery<static>")}
{_methods(_REFRESHING, "static")}
{_methods(("factory",), "EloquentFactory<static>")}
{_methods(TO_ONE + TO_MANY, "EloquentQuery<R>", "class-string<R>", generic=True)}
}}
{_methods(("app", "resolve"), "R", "class-string<R>", generic=True)}
{_methods(("collect",), "LaravelCollection<R>", "iterable<R>", generic=True)}
{_methods(("tap",), "R", "R", "callable(R)", generic=True)}
"""
