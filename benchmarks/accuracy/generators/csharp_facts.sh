#!/bin/sh
# Compile and run CSharpFacts.cs with the Roslyn inside the .NET SDK at DOTNET_ROOT.
# sh csharp_facts.sh DIR [-d:SYMBOL] [-u:GLOBAL_USING] [-r:FOLDER_OF_LIBRARIES]...
set -eu
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
roslyn=$(echo "$DOTNET_ROOT"/sdk/*/Roslyn/bincore)
library=$(echo "$DOTNET_ROOT"/packs/Microsoft.NETCore.App.Ref/*/ref/net*)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cp "$roslyn/Microsoft.CodeAnalysis.dll" "$roslyn/Microsoft.CodeAnalysis.CSharp.dll" "$work"
cp "$roslyn/csc.runtimeconfig.json" "$work/facts.runtimeconfig.json"
printf -- '-r:"%s"\n' "$library"/*.dll "$work"/*.dll > "$work/references"
"$DOTNET_ROOT/dotnet" "$roslyn/csc.dll" -nologo "-out:$work/facts.dll" "@$work/references" \
    "$(dirname "$0")/CSharpFacts.cs" >&2
"$DOTNET_ROOT/dotnet" "$work/facts.dll" "$@" "-r:$library"
