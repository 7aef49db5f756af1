// Raw facts of the C# files under a folder, which Roslyn compiles as one assembly.
// Run it with csharp_facts.sh.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

class CSharpFacts(SemanticModel model) {
  static readonly List<object> defs = [], calls = [], inherits = [], imports = [], overrides = [];
  static readonly Dictionary<string, List<int[]>> skipped = [];
  readonly string file = model.SyntaxTree.FilePath;
  readonly SortedSet<string> named = [], used = [];

  static string Id(SyntaxNode node) => $"{node.SyntaxTree.FilePath}:{node.SpanStart}:{node.RawKind}";
  int Line(int position) => model.SyntaxTree.GetText().Lines.GetLinePosition(position).Line + 1;

  /// <summary>A symbol's declarations. The part in the file with the shortest name stands for a partial type.</summary>
  static List<SyntaxNode> Parts(ISymbol symbol) {
    if (symbol is IMethodSymbol method) {
      method = (method.ReducedFrom ?? method).OriginalDefinition;
      symbol = method.MethodKind == MethodKind.Constructor ? method.ContainingType : method.PartialImplementationPart ?? method;
    }
    return symbol.OriginalDefinition.DeclaringSyntaxReferences.Select(each => each.GetSyntax())
      .OrderBy(each => Path.GetFileName(each.SyntaxTree.FilePath).Length)
      .ThenBy(each => each.SyntaxTree.FilePath, StringComparer.Ordinal).ToList();
  }

  static string Key(ISymbol symbol) => Parts(symbol).Select(Id).FirstOrDefault() ?? symbol.OriginalDefinition.ToDisplayString();

  static SyntaxToken LastName(SyntaxNode node) => node switch {
    SimpleNameSyntax name => name.Identifier,
    QualifiedNameSyntax name => LastName(name.Right),
    MemberAccessExpressionSyntax access => LastName(access.Name),
    MemberBindingExpressionSyntax access => LastName(access.Name),
    NullableTypeSyntax type => LastName(type.ElementType),
    ArrayTypeSyntax type => LastName(type.ElementType),
    PointerTypeSyntax type => LastName(type.ElementType),
    _ => node.GetLastToken(),
  };

  static bool HasCode(BasePropertyDeclarationSyntax property) =>
    property.AccessorList?.Accessors.Any(each => each.Body != null || each.ExpressionBody != null) ?? true;

  /// <summary>The token that names a definition, and what tells it from a namesake that is no overload.</summary>
  static (SyntaxToken Name, string Variant)? Declared(SyntaxNode node) => node switch {
    TypeDeclarationSyntax type when type is not ExtensionBlockDeclarationSyntax => (type.Identifier, $"{type.Arity}"),
    EnumDeclarationSyntax type => (type.Identifier, ""),
    DelegateDeclarationSyntax type => (type.Identifier, $"{type.Arity}"),
    MethodDeclarationSyntax method => (method.Identifier, ""),
    LocalFunctionStatementSyntax function => (function.Identifier, ""),
    ConstructorDeclarationSyntax constructor => (constructor.Identifier, ""),
    DestructorDeclarationSyntax destructor => (destructor.Identifier, "~"),
    OperatorDeclarationSyntax method => (method.OperatorKeyword, method.OperatorToken.Text),
    ConversionOperatorDeclarationSyntax method => (LastName(method.Type), $"{method.Type}"),
    PropertyDeclarationSyntax property when HasCode(property) => (property.Identifier, ""),
    EventDeclarationSyntax property when HasCode(property) => (property.Identifier, ""),
    IndexerDeclarationSyntax indexer when HasCode(indexer) => (indexer.ThisKeyword, ""),
    _ => null,
  };

  static string Around(SyntaxNode node) => node.AncestorsAndSelf().Where(each => Declared(each) != null).Select(Id).FirstOrDefault();

  void Define(SyntaxNode node, SyntaxToken name, string variant) {
    var symbol = model.GetDeclaredSymbol(node);
    defs.Add(new {
      id = Id(node), file, name = name.ValueText, kind = symbol is ITypeSymbol ? "class" : "function",
      parent = Around(node.Parent), scope = $"{symbol.ContainingNamespace} {variant}",
      constructor = node is ConstructorDeclarationSyntax,
      start = Line(node.SpanStart), line = Line(name.SpanStart), end = Line(node.Span.End),
    });
    if (symbol is IMethodSymbol { OverriddenMethod: { } overridden }) overrides.Add(new[] { Id(node), Key(overridden) });
    if (symbol is not INamedTypeSymbol type) return;
    foreach (var member in type.AllInterfaces.SelectMany(each => each.GetMembers()))
      if (type.FindImplementationForInterfaceMember(member) is { } found) overrides.Add(new[] { Key(found), Key(member) });
    foreach (var each in (node as BaseTypeDeclarationSyntax)?.BaseList?.Types ?? [])
      Site(inherits, LastName(each.Type), Key(type), model.GetSymbolInfo(each.Type).Symbol);
  }

  void Site(List<object> into, SyntaxToken at, string caller, ISymbol target, bool optional = false, string name = null) {
    bool unresolved = target is null or IErrorTypeSymbol or IMethodSymbol { MethodKind: MethodKind.DelegateInvoke };
    into.Add(new {
      file, line = Line(at.SpanStart), caller, name = name ?? at.ValueText, optional, unresolved,
      targets = unresolved ? [] : new[] { Key(target) }, maybe = unresolved ? [] : Parts(target).Skip(1).Select(Id),
    });
  }

  void Call(SyntaxNode node, SyntaxToken at, bool optional = false, string name = null) =>
    Site(calls, at, Around(node), model.GetSymbolInfo(node).Symbol, optional, name);

  void Read(SyntaxNode node) {
    if (Declared(node) is var (token, variant)) Define(node, token, variant);
    switch (node) {
      case InvocationExpressionSyntax call when LastName(call.Expression).Text != "nameof":
        Call(call, LastName(call.Expression));
        break;
      case BaseObjectCreationExpressionSyntax made:  // The type is known even if an argument is not.
        var type = model.GetTypeInfo(made).Type;
        var at = made is ObjectCreationExpressionSyntax written ? LastName(written.Type) : made.NewKeyword;
        Site(calls, at, Around(made), type, type?.TypeKind == TypeKind.Delegate, type?.Name);
        break;
      case ConstructorInitializerSyntax chain:
        var own = model.GetDeclaredSymbol(chain.Parent).ContainingType;
        var next = chain.IsKind(SyntaxKind.ThisConstructorInitializer) ? own : own.BaseType;
        Site(calls, chain.ThisOrBaseKeyword, Around(chain), next, next == (object)own, next?.Name);
        break;
      case PrimaryConstructorBaseTypeSyntax chain:
        Site(calls, LastName(chain.Type), Around(chain), model.GetSymbolInfo(chain.Type).Symbol);
        break;
      case SimpleNameSyntax name when model.GetSymbolInfo(name).Symbol is { } symbol and not INamespaceSymbol:
        Use(name, symbol);
        break;
    }
  }

  void Use(SimpleNameSyntax name, ISymbol symbol) {
    var files = Parts(symbol).Select(each => each.SyntaxTree.FilePath).ToList();
    used.UnionWith(files);
    if (symbol is INamedTypeSymbol && !name.IsVar && !files.Contains(file)) named.UnionWith(files.Take(1));
    var whole = name.Parent is MemberAccessExpressionSyntax access && access.Name == name || name.Parent is MemberBindingExpressionSyntax ? name.Parent : name;
    // A method group, an attribute or a property may be taken for a call.
    if (symbol is IMethodSymbol or IPropertySymbol && whole.Parent is not InvocationExpressionSyntax && Parts(symbol).Any(each => Declared(each) != null))
      Call(name, name.Identifier, optional: true);
  }

  /// <summary>The compiler says nothing of a branch that #if leaves out, so what is called there is unresolved.</summary>
  void Skip(SyntaxTrivia text) {
    skipped.TryAdd(file, []);
    skipped[file].Add([Line(text.SpanStart), Line(text.Span.End - 1)]);
    var tokens = SyntaxFactory.ParseTokens(text.ToString()).ToList();
    var around = text.Token.Parent.AncestorsAndSelf().FirstOrDefault(each => each.Span.Contains(text.Span));
    foreach (var (name, next) in tokens.Zip(tokens.Skip(1)))
      if (name.IsKind(SyntaxKind.IdentifierToken) && next.Text is "(" or "<")
        calls.Add(new {
          file, line = Line(text.SpanStart + name.SpanStart), caller = around == null ? null : Around(around),
          name = name.ValueText, unresolved = true, targets = Array.Empty<string>(),
        });
  }

  void ReadFile() {
    var root = model.SyntaxTree.GetRoot();
    foreach (var node in root.DescendantNodes()) Read(node);
    foreach (var text in root.DescendantTrivia().Where(each => each.IsKind(SyntaxKind.DisabledTextTrivia))) Skip(text);
    imports.AddRange(named.Select(each => new { file, line = 1, targets = new[] { each } }));
    imports.Add(new { file, line = 1, maybe = used });
  }

  static void Main(string[] args) {
    IEnumerable<string> Given(string flag) => args.Skip(1).Where(each => each.StartsWith(flag)).Select(each => each[flag.Length..]);
    var options = new CSharpParseOptions(LanguageVersion.Latest, preprocessorSymbols: Given("-d:"));
    var trees = Directory.GetFiles(args[0], "*.cs", SearchOption.AllDirectories).Order(StringComparer.Ordinal)
      .Select(path => CSharpSyntaxTree.ParseText(File.ReadAllText(path), options, Path.GetRelativePath(args[0], path))).ToList();
    var usings = CSharpSyntaxTree.ParseText(string.Concat(Given("-u:").Select(each => $"global using {each};")), options);
    var libraries = Given("-r:").SelectMany(folder => Directory.GetFiles(folder, "*.dll")).Select(path => MetadataReference.CreateFromFile(path));
    var compilation = CSharpCompilation.Create("project", [.. trees, usings], libraries, new(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true));
    foreach (var tree in trees) new CSharpFacts(compilation.GetSemanticModel(tree)).ReadFile();
    var tool = $"Roslyn {typeof(Compilation).Assembly.GetName().Version.ToString(3)}";
    var files = trees.Where(each => !skipped.ContainsKey(each.FilePath) || each.GetCompilationUnitRoot().DescendantNodes().Any(node => Declared(node) != null))
      .Select(each => each.FilePath);  // A file that #if leaves out whole was not compiled.
    Console.WriteLine(JsonSerializer.Serialize(new { language = "csharp", tool, files, skipped, defs, calls, inherits, imports, overrides }));
  }
}
