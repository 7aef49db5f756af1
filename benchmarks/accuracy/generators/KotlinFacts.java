// Raw facts of a Kotlin project from the compiler's front end:
//   java -cp KOTLIN_LIB/kotlin-compiler.jar KotlinFacts.java ROOT CLASSPATH [COMMON_FOLDER]
// The common code of a multiplatform project is analysed alone, so it sees `expect` and not `actual`.
import com.intellij.openapi.util.Disposer;
import com.intellij.psi.PsiComment;
import com.intellij.psi.PsiElement;
import com.intellij.psi.PsiWhiteSpace;
import com.intellij.psi.util.PsiTreeUtil;
import java.io.File;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;
import org.jetbrains.kotlin.cli.common.config.ContentRootsKt;
import org.jetbrains.kotlin.cli.common.messages.MessageCollector;
import org.jetbrains.kotlin.cli.jvm.compiler.*;
import org.jetbrains.kotlin.cli.jvm.config.JvmContentRootsKt;
import org.jetbrains.kotlin.config.*;
import org.jetbrains.kotlin.descriptors.*;
import org.jetbrains.kotlin.psi.*;
import org.jetbrains.kotlin.resolve.*;
import org.jetbrains.kotlin.resolve.calls.model.*;
import org.jetbrains.kotlin.resolve.calls.util.CallUtilKt;
import org.jetbrains.kotlin.resolve.sam.SamConstructorDescriptor;
import org.jetbrains.kotlin.types.error.ErrorUtils;

public class KotlinFacts {
  static final Map<String, List<Object>> facts = new TreeMap<>();
  /** The declarations that are marked `expect` or `actual`, or lie in one, by their full names. */
  static final Map<String, Set<PsiElement>> twins = new HashMap<>();
  static Path root;
  final BindingContext context;
  final KtFile unit;
  final Set<String> used = new TreeSet<>();

  KotlinFacts(BindingContext context, KtFile unit) { this.context = context; this.unit = unit; }

  static String json(Object value) {
    if (value instanceof Collection<?> c) return c.stream().map(KotlinFacts::json).collect(Collectors.joining(",", "[", "]"));
    if (value instanceof Map<?, ?> m)
      return m.entrySet().stream().map(e -> json(e.getKey()) + ":" + json(e.getValue())).collect(Collectors.joining(",", "{", "}"));
    return value instanceof String s ? "\"" + s.replaceAll("[\"\\\\]", "\\\\$0") + "\"" : String.valueOf(value);
  }

  void add(String kind, Object... pairs) {
    Map<Object, Object> fact = new TreeMap<>(Map.of("file", pathOf(unit)));
    for (int i = 0; i < pairs.length; i += 2) fact.put(pairs[i], pairs[i + 1]);
    facts.get(kind).add(fact);
  }

  static String pathOf(PsiElement e) { return root.relativize(Path.of(e.getContainingFile().getVirtualFile().getPath())).toString(); }
  static String id(PsiElement e) { return pathOf(e) + ":" + e.getTextRange(); }
  int line(int offset) { return unit.getViewProvider().getDocument().getLineNumber(offset) + 1; }

  /** What was written for a descriptor: an inherited member's originals, or a constructor's class. */
  static List<DeclarationDescriptor> written(DeclarationDescriptor d) {
    if (d instanceof ImportedFromObjectCallableDescriptor<?> imported) return written(imported.getCallableFromObject());
    if (d instanceof SamConstructorDescriptor sam) return written(sam.getBaseDescriptorForSynthetic());
    if (d instanceof ConstructorDescriptor constructor) return written(constructor.getConstructedClass());
    if (d instanceof CallableMemberDescriptor m && m.getKind() != CallableMemberDescriptor.Kind.DECLARATION)
      return m.getOverriddenDescriptors().stream().flatMap(each -> written(each).stream()).distinct().toList();
    return List.of(d.getOriginal());
  }

  static PsiElement source(DeclarationDescriptor d) { return DescriptorToSourceUtils.getSourceFromDescriptor(d) instanceof KtDeclaration e ? e : null; }
  static String id(DeclarationDescriptor d) { return source(d) == null ? DescriptorUtils.getFqName(d).asString() : id(source(d)); }
  static Set<PsiElement> twinsOf(DeclarationDescriptor d) { return twins.getOrDefault(DescriptorUtils.getFqName(d).asString(), Set.of()); }
  static List<String> filesOf(Stream<PsiElement> sources) { return sources.filter(Objects::nonNull).map(KotlinFacts::pathOf).distinct().sorted().toList(); }

  void site(String kind, PsiElement at, DeclarationDescriptor target, String caller, boolean optional) {
    boolean unresolved = target == null || ErrorUtils.isError(target);
    List<DeclarationDescriptor> found = unresolved ? List.of() : written(target);
    if (optional && found.stream().allMatch(each -> source(each) == null)) return;
    // A member that is inherited along several paths is due to the first, and may go to the others.
    Set<String> maybe = new TreeSet<>();
    for (DeclarationDescriptor each : found) {
      maybe.add(id(each));
      twinsOf(each).forEach(twin -> maybe.add(id(twin)));
      used.addAll(filesOf(Stream.concat(Stream.of(source(each)), twinsOf(each).stream())));
    }
    String name = at instanceof KtSimpleNameExpression simple ? simple.getReferencedName() : "";
    add(kind, "line", line(at.getTextOffset()), "caller", caller, "name", name, "optional", optional, "unresolved", unresolved,
        "targets", found.stream().limit(1).map(KotlinFacts::id).toList(), "maybe", maybe);
  }

  String define(KtNamedDeclaration e, String name, String kind, String parent, boolean optional) {
    PsiElement first = e.getFirstChild();
    while (first instanceof PsiComment || first instanceof PsiWhiteSpace) first = first.getNextSibling();
    add("defs", "id", id(e), "name", name, "kind", kind, "parent", parent, "scope", id(e.getParent()) + extended(e),
        "constructor", e instanceof KtSecondaryConstructor, "optional", optional,
        "start", line(first.getTextRange().getStartOffset()), "line", line(e.getTextOffset()), "end", line(e.getTextRange().getEndOffset()));
    if (context.get(BindingContext.DECLARATION_TO_DESCRIPTOR, e) instanceof CallableMemberDescriptor member)
      for (CallableMemberDescriptor base : member.getOverriddenDescriptors())
        for (DeclarationDescriptor each : written(base)) facts.get("overrides").add(List.of(id(e), id(each)));
    return id(e);
  }

  /** Extensions of different classes are not overloads of each other. */
  String extended(KtNamedDeclaration e) {
    if (!(context.get(BindingContext.DECLARATION_TO_DESCRIPTOR, e) instanceof CallableDescriptor d) || d.getExtensionReceiverParameter() == null) return "";
    return d.getExtensionReceiverParameter().getType().toString().replaceAll("<.*|\\?", "");
  }

  /** The call that the compiler chose. One whose arguments have errors counts only if it is the sole candidate. */
  ResolvedCall<?> resolved(KtElement e) {
    ResolvedCall<?> call = CallUtilKt.getResolvedCall(e, context);
    boolean failed = call == null || !call.getStatus().possibleTransformToSuccess();
    return failed ? null : call;
  }

  void call(KtCallElement e, String scope) {
    KtExpression callee = e.getCalleeExpression();
    if (callee == null || e instanceof KtConstructorDelegationCall d && d.isImplicit()) return;
    PsiElement at = callee instanceof KtConstructorCalleeExpression c ? c.getConstructorReferenceExpression() : callee;
    ResolvedCall<?> call = resolved(e);
    DeclarationDescriptor target = call == null ? null : call.getResultingDescriptor();
    if (call instanceof VariableAsFunctionResolvedCall && written(target).stream().allMatch(each -> source(each) == null))
      target = null; // a variable that holds a function
    boolean anonymous = e instanceof KtSuperTypeCallEntry && e.getParent().getParent() instanceof KtObjectDeclaration o && o.isObjectLiteral();
    site("calls", at == null ? e : at, target, scope, anonymous || e instanceof KtAnnotationEntry);
  }

  void imports(KtImportDirective e) {
    KtExpression path = e.getImportedReference();
    if (!((path instanceof KtQualifiedExpression q ? q.getSelectorExpression() : path) instanceof KtSimpleNameExpression name)) return;
    List<DeclarationDescriptor> found = new ArrayList<>();
    Optional.ofNullable(context.get(BindingContext.REFERENCE_TARGET, name)).ifPresent(found::add);
    Optional.ofNullable(context.get(BindingContext.AMBIGUOUS_REFERENCE_TARGET, name)).ifPresent(found::addAll);
    add("imports", "line", line(e.getTextOffset()), "targets", filesOf(found.stream().flatMap(each -> written(each).stream()).map(KotlinFacts::source)),
        "maybe", filesOf(found.stream().flatMap(each -> twinsOf(each).stream())));
  }

  void scan(PsiElement e, String scope) {
    boolean anonymous = e.getParent() instanceof KtClassBody body
        && (body.getParent() instanceof KtEnumEntry || body.getParent() instanceof KtObjectDeclaration o && o.isObjectLiteral());
    if (e instanceof KtClassOrObject c && !(c instanceof KtEnumEntry) && c.getName() != null) {
      scope = define(c, c.getName(), "class", scope, anonymous);
      for (KtSuperTypeListEntry base : c.getSuperTypeListEntries()) {
        var type = context.get(BindingContext.TYPE, base.getTypeReference());
        PsiElement at = base.getTypeAsUserType() == null ? base : base.getTypeAsUserType().getReferenceExpression();
        site("inherits", at, type == null ? null : type.getConstructor().getDeclarationDescriptor(), scope, false);
      }
    } else if (e instanceof KtSecondaryConstructor c) scope = define(c, c.getName(), "function", scope, false);
    else if (e instanceof KtNamedFunction f && f.getName() != null) scope = define(f, f.getName(), "function", scope, anonymous);
    else if (e instanceof KtProperty p && (p.getReceiverTypeReference() != null || p.getAccessors().stream().anyMatch(KtPropertyAccessor::hasBody)))
      scope = define(p, p.getName(), "function", scope, true);
    else if (e instanceof KtImportDirective directive) imports(directive);
    else if (e instanceof KtCallElement c) call(c, scope);
    else if (e instanceof KtOperationReferenceExpression name && name.getOperationSignTokenType() == null) { // an infix call
      ResolvedCall<?> call = resolved(name);
      site("calls", name, call == null ? null : call.getResultingDescriptor(), scope, false);
    } else if (e instanceof KtReferenceExpression name && context.get(BindingContext.REFERENCE_TARGET, name) != null) {
      DeclarationDescriptor target = context.get(BindingContext.REFERENCE_TARGET, name);
      for (DeclarationDescriptor each : written(target)) used.addAll(filesOf(Stream.concat(Stream.of(source(each)), twinsOf(each).stream())));
      Optional.ofNullable(context.get(BindingContext.SHORT_REFERENCE_TO_COMPANION_OBJECT, name)).ifPresent(c -> used.addAll(filesOf(Stream.of(source(c)))));
      // An operator, an index or a `::reference` is tolerated as a call.
      if (target instanceof FunctionDescriptor && !(e.getParent() instanceof KtCallExpression)) site("calls", e, target, scope, true);
    }
    for (PsiElement child = e.getFirstChild(); child != null; child = child.getNextSibling())
      if (!(child instanceof PsiComment)) scan(child, scope);
  }

  static List<KotlinFacts> analyse(Path folder, Path common, String classpath) throws Exception {
    CompilerConfiguration settings = new CompilerConfiguration();
    settings.put(CommonConfigurationKeys.MODULE_NAME, "main");
    settings.put(CommonConfigurationKeys.MESSAGE_COLLECTOR_KEY, MessageCollector.Companion.getNONE());
    settings.put(JVMConfigurationKeys.JDK_HOME, new File(System.getProperty("java.home")));
    settings.put(CommonConfigurationKeys.LANGUAGE_VERSION_SETTINGS, new LanguageVersionSettingsImpl(LanguageVersion.KOTLIN_1_9, ApiVersion.KOTLIN_1_9,
        Map.of(AnalysisFlags.getSkipMetadataVersionCheck(), true), Map.of(LanguageFeature.MultiPlatformProjects, LanguageFeature.State.ENABLED)));
    for (String jar : classpath.split(File.pathSeparator)) JvmContentRootsKt.addJvmClasspathRoot(settings, new File(jar));
    for (Path path : Files.walk(folder).filter(p -> p.toString().endsWith(".kt")).sorted().toList())
      ContentRootsKt.addKotlinSourceRoot(settings, path.toString(), common != null && path.startsWith(common), null);
    var environment = KotlinCoreEnvironment.createForProduction(Disposer.newDisposable(), settings, EnvironmentConfigFiles.JVM_CONFIG_FILES);
    BindingContext context = TopDownAnalyzerFacadeForJVM.analyzeFilesWithJavaIntegration(environment.getProject(), environment.getSourceFiles(),
        new NoScopeRecordCliBindingTrace(environment.getProject()), settings, environment::createPackagePartProvider).getBindingContext();
    for (KtFile unit : environment.getSourceFiles())
      for (KtNamedDeclaration e : PsiTreeUtil.findChildrenOfType(unit, KtNamedDeclaration.class))
        if (context.get(BindingContext.DECLARATION_TO_DESCRIPTOR, e) instanceof MemberDescriptor d && (d.isExpect() || d.isActual()))
          twins.computeIfAbsent(DescriptorUtils.getFqName(d).asString(), name -> new HashSet<>()).add(e);
    return environment.getSourceFiles().stream().map(unit -> new KotlinFacts(context, unit)).toList();
  }

  public static void main(String[] args) throws Exception {
    root = Path.of(args[0]).toRealPath();
    Path common = args.length > 2 ? root.resolve(args[2]) : null;
    for (String kind : List.of("files", "defs", "calls", "inherits", "imports", "overrides")) facts.put(kind, new ArrayList<>());
    Map<String, KotlinFacts> scanners = new TreeMap<>();
    for (Path folder : common == null ? List.of(root) : List.of(root, common))
      for (KotlinFacts scanner : analyse(folder, common, args[1])) scanners.put(pathOf(scanner.unit), scanner);
    scanners.forEach((path, scanner) -> {
      facts.get("files").add(path);
      scanner.scan(scanner.unit, null);
      scanner.add("imports", "line", 1, "maybe", scanner.used);
    });
    Map<String, Object> out = new TreeMap<>(facts);
    out.put("language", "kotlin");
    out.put("tool", "kotlinc " + KotlinCompilerVersion.VERSION + ", language version 1.9");
    System.out.println(json(out));
    System.exit(0); // The compiler leaves threads behind.
  }
}
