"""Kubernetes manifests, with the Kustomize and Skaffold files that deploy them."""

from ..._facts.expressions import Record, Ref
from ..._facts.model import NONE
from ..._paths import join
from .documents import Item, read_documents
from .environment import note_variables
from .images import declare_image, recipe, recipe_of
from .imports import Find
from .outline import RUNS, SETS, Outline

_NAMESPACE = "kubernetes"
_ANY_NAMESPACE = "*"
_WORKLOADS = frozenset(
    {"CronJob", "DaemonSet", "Deployment", "Job", "Pod", "ReplicaSet", "ReplicationController"}
    | {"Rollout", "StatefulSet"}
)
_ROUTERS = frozenset({"GRPCRoute", "HTTPRoute", "Ingress"})
# The keys that name another object, or that hold its `name`, and that object's usual kind.
_REFERENCES = {
    "backendRefs": "Service",
    "claimName": "PersistentVolumeClaim",
    "configMap": "ConfigMap",
    "configMapKeyRef": "ConfigMap",
    "configMapRef": "ConfigMap",
    "imagePullSecrets": "Secret",
    "parentRefs": "Gateway",
    "roleRef": "Role",
    "scaleTargetRef": "Deployment",
    "secret": "Secret",
    "secretKeyRef": "Secret",
    "secretName": "Secret",
    "secretRef": "Secret",
    "service": "Service",
    "serviceAccountName": "ServiceAccount",
    "serviceName": "Service",
    "storageClassName": "StorageClass",
    "subjects": "ServiceAccount",
}
_NOT_REFERENCES = ("metadata", "data", "stringData", "status")
_SELECTOR_STARTS = 4


def read(outline: Outline, text: str) -> None:
    for document in read_documents(outline, text):
        kind = document["kind"].text
        if document["apiVersion"].text.startswith("skaffold/"):
            _skaffold(outline, document)
        elif not kind or document["apiVersion"].text.startswith("kustomize.config."):
            _kustomization(outline, document)
        else:
            for item in document["items"].items if kind.endswith("List") else [document]:
                _object(outline, item)


def _object(outline: Outline, item: Item) -> None:
    kind, name = item["kind"].text, item["metadata"]["name"].text
    if not (kind and name) or "{{" in name:
        return
    node_type = "service" if kind in _WORKLOADS or kind == "Service" else "resource"
    part = outline.part(f"{kind}/{name}", node_type, "Kubernetes object", item.lines)
    namespace, spec = item["metadata"]["namespace"].text, item["spec"]
    _declare(outline, namespace, f"{kind}/{name}", outline.value_of(part))
    if kind in _WORKLOADS:
        pod = item if kind == "Pod" else (spec["jobTemplate"]["spec"] or spec)["template"]
        _declare_labels(outline, namespace, _labels(pod["metadata"]["labels"]), part)
        for container in (*pod["spec"]["initContainers"].items, *pod["spec"]["containers"].items):
            image = container["image"]
            outline.link("deploys", part, built := recipe_of(outline, image.text), image.first)
            # A workload's Service nearly always has its name.
            outline.note(RUNS, part, image.first, name, built)
            note_variables(outline, part, container["env"])
    elif kind in ("ConfigMap", "Secret"):
        # Other keys are the names of files to mount.
        for variable, value in (item["data"].entries | item["stringData"].entries).items():
            if variable.isupper():
                outline.note(SETS, part, value.first, variable)
    elif kind == "Service":
        selected = _selected(outline, namespace, _labels(spec["selector"]))
        outline.link("routes", part, selected, spec["selector"].first)
    for section, content in item.entries.items():
        if section not in _NOT_REFERENCES and kind != "CustomResourceDefinition":
            _link_references(outline, part, kind, namespace, section, content)


def _link_references(
    outline: Outline, part: int, kind: str, namespace: str, section: str, content: Item
) -> None:
    for key, setting in content.walk():
        usual = _REFERENCES.get(key or section)
        # A bare `service: web` or `secret: x` is a label or some operator's own setting.
        name = setting.text if key.endswith("Name") else setting["name"].text
        if usual and name:
            target = f"{setting['kind'].text or usual}/{name}"
            found = _named(outline, setting["namespace"].text or namespace, target)
            edge_type = "routes" if kind in _ROUTERS and usual == "Service" else "depends_on"
            outline.link(edge_type, part, found, setting.first)


def _declare(outline: Outline, namespace: str, name: str, value: Ref) -> None:
    for each in (namespace, _ANY_NAMESPACE):
        outline.share(_NAMESPACE, f"{each} {name}", value)


def _named(outline: Outline, namespace: str, name: str) -> Ref:
    """An object that states no namespace may be applied in any."""
    namespaces = (namespace, "") if namespace else ("", _ANY_NAMESPACE)
    return outline.first_of(*(outline.shared(_NAMESPACE, f"{n} {name}") for n in namespaces))


def _labels(mapping: Item) -> list[str]:
    return [f"{key}={value.text}" for key, value in mapping.entries.items()]


def _declare_labels(outline: Outline, namespace: str, labels: list[str], part: int) -> None:
    """Each label leads to a record of them all, so a selector is a chain of look-ups."""
    scope = outline.scope()
    record = outline.add(Record(scope))
    outline.bind(scope, "workload", outline.value_of(part))
    for label in labels:
        outline.bind(scope, label, record)
        _declare(outline, namespace, label, record)


def _selected(outline: Outline, namespace: str, labels: list[str]) -> Ref:
    # A label that many workloads carry gives too many alternatives, so others are tried first too.
    chains: list[Ref] = []
    for start in labels[:_SELECTOR_STARTS]:
        found = _named(outline, namespace, start)
        for label in (*labels, "workload"):
            found = outline.member(found, label)
        chains.append(found)
    return outline.first_of(*chains)


def _kustomization(outline: Outline, document: Item) -> None:
    for key in ("resources", "bases", "components", "patches", "patchesStrategicMerge"):
        for entry in document[key].items:
            path = entry.text or entry["path"].text
            if path and "\n" not in path:
                names = (".", "kustomization.yaml", "kustomization.yml")
                found = outline.first_of(*(outline.find(Find.BESIDE, join(path, n)) for n in names))
                edge_type = "depends_on" if key.startswith("patches") else "deploys"
                outline.link(edge_type, NONE, found, entry.first)


def _skaffold(outline: Outline, document: Item) -> None:
    for artifact in document["build"]["artifacts"].items:
        file, stage = artifact["docker"]["dockerfile"].text, artifact["docker"]["target"].text
        built = recipe(outline, Find.BESIDE, artifact["context"].text, file, stage)
        declare_image(outline, artifact["image"].text, built)
        outline.link("deploys", NONE, built, artifact.first)
