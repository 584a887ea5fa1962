"""Reading scenes from text, and comparing scene graphs."""

import numpy as np

import x3drt
from x3drt.core.imports import Import
from x3drt.core.node import Node


class LocalFetcher(x3drt.UrlFetcher):
    """Real files name web addresses. Tests never follow them."""

    def fetch(self, url, referrer=""):
        if not url.startswith(("file:", "data:")):
            raise x3drt.X3DError("tests do not use the network")
        return super().fetch(url, referrer)


def load(path):
    return x3drt.load(path, fetcher=LocalFetcher(), diagnostics=x3drt.Diagnostics(None))


def read(folder, text, name="scene.x3d"):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return load(folder / name)


def xml(body, version="4.0", head=""):
    return f'<X3D profile="Full" version="{version}">{head}<Scene>{body}</Scene></X3D>'


def classic(body):
    return f"#X3D V4.0 utf8\nPROFILE Full\n{body}"


def vrml(body):
    return f"#VRML V2.0 utf8\n{body}"


def messages(scene):
    return [problem.message for problem in scene.diagnostics.problems]


def graph(scene, names=True, prototype=None):
    """All that a scene means, as plain data that is equal only if every number has the same bits."""
    numbers, rows = {}, []

    def plain(value):
        if isinstance(value, Node):
            if value not in numbers:
                numbers[value] = len(numbers)
                rows.append(value)
            return numbers[value]
        if isinstance(value, Import):
            return plain(value.inline), value.exported_name
        if isinstance(value, np.ndarray):
            return value.shape, value.dtype.name, value.tobytes()
        return tuple(map(plain, value)) if isinstance(value, tuple) else value

    def interface(fields):
        return [(name, field.type.name, field.access, plain(field.default)) for name, field in fields.items()]

    links = prototype.links if prototype else {}
    result = {"roots": plain(scene.nodes), "nodes": []}
    if prototype:
        result["defaults"] = {name: plain(nodes) for name, nodes in prototype.default_nodes.items()}
    for node in rows:
        linked = {inner for inner, outer in links.get(node, ()) if outer.initializable}
        fields = [field for _, field in sorted(node.node_fields.items()) if field.initializable and field not in linked]
        values = {field.name: plain(getattr(node, field.attribute)) for field in fields}
        joined = sorted((inner.name, outer.name) for inner, outer in links.get(node, ()))
        result["nodes"].append((node.type_name, names and node.def_name, values, interface(node.own_fields), joined))
    result["routes"] = {(plain(a), out.name, plain(b), into.name) for a, out, b, into in scene.routes}
    result["imported"] = {(plain(route.source), plain(route.target)) for route in scene.imported_routes}
    result["imports"] = {name: plain(one) for name, one in scene.imports.items()}
    result["exports"] = {name: plain(node) for name, node in scene.exports.items()}
    result["header"] = scene.profile, scene.components, [(m.get("name", ""), m.get("content", "")) for m in scene.meta]
    result["prototypes"] = [
        (one.name, interface(one.fields), one.urls, one.body and graph(one.body, names, one))
        for one in scene.prototypes
    ]
    return result
