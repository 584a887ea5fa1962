"""What real files do. Most of it is the same in every encoding."""

import gzip
import json

import numpy as np
import pytest

from tests.support.x3d_files import classic, graph, messages, read, vrml, xml
from x3drt import X3DError, load, save


def types(nodes):
    return [node.type_name for node in nodes]


def as_json(*nodes):
    return json.dumps({"X3D": {"@version": "4.0", "@profile": "Full", "Scene": {"-children": nodes}}}, indent=1)


SAME = {
    "xml": xml("""\n<Transform DEF="T" translation="1 2 3">\n<WorldInfo info='"é #" "b"'/></Transform>"""),
    "classic": classic('DEF T Transform {\ntranslation 1 2 3 children WorldInfo { info [ "é #", "b" ] } }'),
    "json": as_json(
        {"Transform": {"-children": [{"WorldInfo": {"@info": ["é #", "b"]}}], "@DEF": "T", "@translation": [1, 2, 3]}}
    ),
}
SAVED = {
    "gzip": lambda text: gzip.compress(text.encode()),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "blank lines first": lambda text: b"\n\n" + text.encode(),
}


@pytest.mark.parametrize("encoding", SAME)
@pytest.mark.parametrize("how", SAVED)
def test_the_first_bytes_decide_however_a_file_was_saved(tmp_path, encoding, how):
    scene = read(tmp_path, SAVED[how](SAME[encoding]), "a scène.WRL")
    assert graph(scene) == graph(read(tmp_path, SAME["xml"]))
    assert scene["T"].children[0].info == ("é #", "b")
    assert messages(scene) == []


@pytest.mark.parametrize("declared", ["ISO-8859-1", "UTF-16", "windows-1252"])
def test_xml_is_in_the_encoding_that_it_declares(tmp_path, declared):
    text = f'<?xml version="1.0" encoding="{declared}"?>' + xml('<WorldInfo title="é"/>')
    assert read(tmp_path, text.encode(declared)).nodes[0].title == "é"


@pytest.mark.parametrize(
    "text", [vrml('WorldInfo { title "café" } Group { }'), "\n" + xml('<WorldInfo title="café"/><Group/>')]
)
def test_windows_1252_bytes_keep_the_quote_after_them(tmp_path, text):
    scene = read(tmp_path, gzip.compress(text.encode("cp1252")))
    assert (scene.nodes[0].title, types(scene.nodes)) == ("caf\ufffd", ["WorldInfo", "Group"])
    assert [problem.place.line for problem in scene.diagnostics.problems] == [2]


def test_classic_is_a_stream_of_tokens(tmp_path):
    text = """#VRML V2.0 utf8 CosmoWorlds V1.0
    Transform{translation 1,
       2 # two ]
       3,children[Shape{geometry
    Text{string["a # b
    c" "q\\"\\\\"]length[# none {
    1, # ] "
    .5e1,]}}]}Group{}#/* Group {
    } */# Switch { whichChoice 0x10 }"""
    scene = read(tmp_path, text)
    transform, _, switch = scene.nodes
    geometry = transform.children[0].geometry
    assert (transform.translation, geometry.string) == ((1, 2, 3), ("a # b\n    c", 'q"\\'))
    assert (geometry.length.tolist(), switch.whichChoice, switch.source_line, messages(scene)) == ([1, 5], 16, 9, [])


def test_odd_names_are_accepted(tmp_path):
    names = ["PLASTIC-YELLOW-01", "_", "Größe", "+5V", "-x", "3D"]
    scene = read(tmp_path, vrml("".join(f"DEF {name} Group {{ }} USE {name}\n" for name in names)))
    assert [node.def_name for node in scene.nodes[1::2]] == names


@pytest.mark.parametrize("header", [vrml, classic])
def test_use_means_the_nearest_earlier_def(tmp_path, header):
    scene = read(tmp_path, header("DEF A Group { } USE A DEF A Switch { } USE A"))
    assert types(scene.nodes) == ["Group", "Group", "Switch", "Switch"]
    assert len(messages(scene)) == (header is classic)


@pytest.mark.parametrize(("version", "problems"), [("4.1", 0), ("3.3", 2)])
def test_use_before_def(tmp_path, version, problems):
    scene = read(
        tmp_path, xml('<Shape USE="S"/><Shape><Box USE="B"/></Shape><Shape DEF="S"><Box DEF="B"/></Shape>', version)
    )
    assert (scene.nodes[0], scene.nodes[1].geometry) == (scene["S"], scene["B"])
    assert len(messages(scene)) == problems


@pytest.mark.parametrize(
    "text",
    [
        classic("\nTransfrom { a 1 b [ Group { } ] }\nBox { sise 1 2 3 solid FALSE }\nGroup { children USE Nobody }"),
        xml('\n\n\n<Transfrom a="1"/>\n<Box sise="1 2 3" solid="false"/>\n<Group><Group USE="Nobody"/></Group>'),
    ],
)
def test_unknown_things_are_reported_with_their_line_and_loading_goes_on(tmp_path, text):
    scene = read(tmp_path, text)
    assert [(problem.place.line, problem.message) for problem in scene.diagnostics.problems] == [
        (4, "unknown node Transfrom; did you mean Transform?"),
        (5, "Box has no field sise; did you mean size?"),
        (6, "USE Nobody: no node has that name"),
    ]
    assert (scene.nodes[1].solid, scene.nodes[2].children) == (False, ())


def test_json_problems_have_lines(tmp_path):
    text = as_json({"Group": {}}, {"Box": {"@sise": [1, 2, 3]}})
    (problem,) = read(tmp_path, text).diagnostics.problems
    assert '"Box"' in text.splitlines()[problem.place.line - 1]


def test_nodes_beyond_the_version_or_the_profile_load(tmp_path):
    assert types(read(tmp_path, vrml("StaticGroup { }")).nodes) == ["StaticGroup"]
    assert types(read(tmp_path, "#X3D V3.0 utf8\nPROFILE Core TimeSensor { }").nodes) == ["TimeSensor"]


def test_lower_case_xml(tmp_path):
    scene = read(
        tmp_path,
        '<x3d><scene><shape def="S"><appearance><material diffusecolor="1 0 0"/></appearance></shape></scene></x3d>',
    )
    assert scene["S"].appearance.material.diffuseColor == (1, 0, 0)
    assert "x3d is spelled X3D" in messages(scene)


def test_statements_within_nodes_and_lists(tmp_path):
    text = """DEF T Transform { PROTO P [] { Group { } } ROUTE T.scale TO T.center
        children [ P { } ROUTE T.translation TO T . set_scale EXTERNPROTO Q [] "q.wrl" Q { } ] }"""
    scene = read(tmp_path, vrml(text))
    assert (types(scene["T"].children), len(scene.routes), messages(scene)) == (["P", "Q"], 2, [])


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ('"a b.png"', ("a b.png",)),
        ("\"'EXAMINE','ANY'\"", ("EXAMINE", "ANY")),
        ('\'"a", "it&apos;s \\"b\\""\'', ("a", 'it\'s "b"')),
        ("'\"\"'", ("",)),
        ('""', ()),
    ],
)
def test_mfstring_attributes(tmp_path, written, meant):
    assert read(tmp_path, xml(f"<WorldInfo info={written}/>")).nodes[0].info == meant


def test_where_metadata_goes_by_default(tmp_path):
    body = '<MetadataSet><MetadataString name="a"/></MetadataSet><Group><MetadataFloat/></Group>'
    old, new = read(tmp_path, xml(body, "3.3")), read(tmp_path, xml(body, "4.0"))
    assert (old.nodes[0].metadata.name, old.nodes[0].value) == ("a", ())
    assert (new.nodes[0].metadata, new.nodes[0].value[0].name) == (None, "a")
    assert types([old.nodes[1].metadata, new.nodes[1].metadata]) == ["MetadataFloat"] * 2
    assert messages(old) == messages(new) == []


def test_former_names_of_fields(tmp_path):
    sensor = read(tmp_path, xml('<LoadSensor><Inline containerField="watchList"/></LoadSensor>', "3.3")).nodes[0]
    assert types(sensor.children) == ["Inline"]
    text = "DEF S Switch { choice Group { } } DEF L LOD { level Group { } } Collision { collide FALSE }"
    scene = read(tmp_path, vrml(text + " ROUTE S.choice_changed TO L.set_level"))
    assert (len(scene["S"].children), len(scene["L"].children), scene.nodes[2].enabled) == (1, 1, False)
    assert (len(scene.routes), messages(scene)) == (1, [])


def test_tiles_as_freewrl_writes_them(tmp_path):
    body = """<Tile DEF="T" tileVolume="0 0 0 1" contentError="2" boundingVolumeType="SPHERE" showContent="false">
        <Inline DEF="I" containerField="content"/><Tile/></Tile>
        <ROUTE fromNode="T" fromField="showContent" toNode="I" toField="load"/>"""
    scene = read(tmp_path, xml(body))
    tile = scene["T"]
    assert (tile.boundingVolume.tolist(), tile.geometricError, tile.content) == ([0, 0, 0, 1], 2, scene["I"])
    assert (types(tile.children), len(scene.routes), messages(scene)) == (["Tile"], 1, [])


def test_a_missing_container_field_is_made_good(tmp_path):
    scene = read(tmp_path, xml("<Sound><MovieTexture/></Sound><Shape><Group/></Shape>"))
    assert scene.nodes[0].source.type_name == "MovieTexture"
    assert messages(scene) == [
        'MovieTexture needs containerField="source" in a Sound',
        "Shape has no field children for a Group",
    ]


def test_routes(tmp_path):
    text = """ROUTE A.translation TO B.translation DEF A Transform { } DEF B Transform { }
        ROUTE A.translation_changed TO B.set_translation ROUTE A.translation TO B.rotation
        ROUTE A.translaton TO B.scale ROUTE A.scale TO C.scale"""
    scene = read(tmp_path, classic(text))
    assert len(scene.routes) == 1
    assert [message.split(":")[0] for message in messages(scene)] == [
        "the types of a ROUTE must match",
        "Transform has no field translaton that sends events; did you mean translation?",
        "ROUTE",
    ]


def test_bad_values_cost_only_themselves(tmp_path):
    text = """Transform { translation 1 2 scale 2 2 2 } Coordinate { point [ 1 2 3 4 ] } Box { solid 1.5 }
        IndexedLineSet { coordIndex [ 1e99 ] } PixelTexture { image 9999 9999 3 0 } WorldInfo { title 5 info [ 5 ] }"""
    scene = read(tmp_path, classic(text))
    assert (scene.nodes[0].translation, scene.nodes[0].scale) == ((0, 0, 0), (2, 2, 2))
    assert scene.nodes[1].point.tolist() == [[1, 2, 3]]
    assert messages(scene)[0] == "Transform.translation is SFVec3f: expected 3 numbers, not 2"
    assert len(messages(scene)) == 7


def test_images(tmp_path):
    image = read(tmp_path, classic("PixelTexture { image 1 2 4 0xFF000080 255 }")).nodes[0].image
    assert image.tolist() == [[[255, 0, 0, 128]], [[0, 0, 0, 255]]]


SCRIPT_XML = """<Script DEF="S" url='"a.js"'>
    <field name="me" type="SFNode" accessType="initializeOnly"><Script USE="S"/></field>
    <field name="_n" type="SFInt32" accessType="inputOutput" value="3"/><![CDATA[\n a < b\n]]></Script>"""
SCRIPT_CLASSIC = """DEF S Script { initializeOnly SFNode me USE S exposedField SFInt32 _n 3
    url [ "a.js" "ecmascript:a < b" ] }"""
SCRIPT_FIELDS = [
    {"@name": "me", "@type": "SFNode", "@accessType": "initializeOnly", "-children": [{"Script": {"@USE": "S"}}]},
    {"@name": "_n", "@type": "SFInt32", "@accessType": "inputOutput", "@value": 3},
]
SCRIPT_JSON = {"@DEF": "S", "@url": ["a.js"], "#sourceCode": ["", "ecmascript:a < b"], "field": SCRIPT_FIELDS}


@pytest.mark.parametrize("text", [xml(SCRIPT_XML), classic(SCRIPT_CLASSIC), as_json({"Script": SCRIPT_JSON})])
def test_scripts_have_fields_and_source(tmp_path, text):
    scene = read(tmp_path, text)
    script = scene["S"]
    assert (script.me, getattr(script, script.own_fields["_n"].attribute)) == (script, 3)
    assert (script.url, messages(scene)) == (("a.js", "ecmascript:a < b"), [])


def test_text_with_no_header_as_scripts_make_it(tmp_path):
    assert types(read(tmp_path, "Shape { } Group { }").nodes) == ["Shape", "Group"]
    assert types(read(tmp_path, "<Shape/>").nodes) == ["Shape"]


def test_the_header(tmp_path):
    scene = read(tmp_path, '#X3D V3.2 utf8\nPROFILE Interchange COMPONENT Text:1 COMPONENT NURSB : 2 META "a" "b"')
    assert (scene.version, scene.profile, scene.components) == ("3.2", "Interchange", {"Text": 1, "NURSB": 2})
    assert (scene.meta, messages(scene)) == (
        [{"name": "a", "content": "b"}],
        ["unknown component NURSB; did you mean NURBS?"],
    )


def test_units(tmp_path):
    text = f"""UNIT angle degree {np.pi / 180} UNIT length mm 0.001
        PROTO P [ inputOutput SFFloat r 500 ] {{ Sphere {{ radius IS r }} }}
        Transform {{ translation 1000 0 0 rotation 0 1 0 180 scale 2 2 2 bboxSize -1 -1 -1 }}
        Coordinate {{ point 0 0 2000 }} TextureCoordinate {{ point 1 1 }} Box {{ }} P {{ }} P {{ r 250 }}
        GeoCoordinate {{ point 45 90 0 }} Viewpoint {{ fieldOfView 90 }}"""
    transform, coord, texture_coord, box, default, given, geo, view = read(tmp_path, classic(text)).nodes
    assert (transform.translation, transform.scale, transform.bboxSize) == ((1, 0, 0), (2, 2, 2), (-1, -1, -1))
    assert (*transform.rotation, view.fieldOfView) == pytest.approx((0, 1, 0, np.pi, np.pi / 2))
    assert (coord.point.tolist(), texture_coord.point.tolist(), box.size) == ([[0, 0, 2]], [[1, 1]], (2, 2, 2))
    assert (default.stands_for.radius, given.stands_for.radius, geo.point.tolist()) == (0.5, 0.25, [[45, 90, 0]])


BOMB = "DEF G0 Shape { }" + "".join(f" DEF G{n + 1} Group {{ children [ USE G{n} USE G{n} ] }}" for n in range(60))
PROTO_BOMB = "PROTO P0 [] { Shape { } }" + "".join(f" PROTO P{n + 1} [] {{ P{n} {{ }} P{n} {{ }} }}" for n in range(60))
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (classic("DEF A Group { children Group { children USE A } }"), ":3: A contains itself"),
        (classic("DEF M MultiTexture { texture USE M }"), ":3: M contains itself"),
        (classic("DEF A Group { children USE B } DEF B Group { children USE A }"), "contains itself"),
        (classic(BOMB), "over the limit of 5,000,000"),
        (classic(PROTO_BOMB), "over the limit of 5,000,000"),
        (classic("Group { children " * 6000), "over the limit of 5,000"),
        (classic("PROTO P [] { " * 200), "over the limit of 100"),
        (f'<!DOCTYPE X3D [<!ENTITY e0 "lol">{ENTITIES}]>' + xml('<WorldInfo title="&e10;"/>'), "bad XML"),
        (classic("Group {\nchildren [ Shape { }"), ":4: expected a node or ], but found the end of the file"),
        (classic('WorldInfo { title "never }'), ":3: expected a value for title, but found a string that never ends"),
        (classic("Group { ] }"), ":3: expected a field or }, but found ']'"),
        (xml("\n<Group>"), ":2: bad XML: Opening and ending tag mismatch"),
        (as_json({"Group": {}})[:-8], "bad JSON"),
        ("<html><body/></html>", "its root element is <html>"),
        ('{"type": "FeatureCollection"}', "not X3D, glTF or a tileset"),
        (" \n", "the file is empty"),
        ("\x00\x01\x02 hello", "not a format"),
    ],
    ids=lambda value: repr(value[:40]),
)
def test_what_is_refused(tmp_path, text, complaint):
    with pytest.raises(X3DError) as caught:
        read(tmp_path, text)
    assert "scene.x3d" in str(caught.value)
    assert complaint in str(caught.value)


def test_entities_never_read_a_file(tmp_path):
    (tmp_path / "other.xml").write_text("<Group/>")
    doctype = '<!DOCTYPE X3D SYSTEM "missing.dtd" [<!ENTITY other SYSTEM "other.xml">]>'
    assert len(read(tmp_path, doctype + xml("<Group/>")).nodes) == 1
    with pytest.raises(X3DError, match="'other' not defined"):
        read(tmp_path, doctype + xml("&other;"))


def test_nodes_of_later_versions_are_read_with_their_fields_and_written_in_any_encoding(tmp_path):
    material = "<PhysicalMaterial><SheenMaterialExtension sheenColor='1 1 0'/></PhysicalMaterial>"
    shape = f"<Shape><Appearance>{material}</Appearance><TriangleSet><Tangent vector='1 0 0 1'/></TriangleSet></Shape>"
    picture = "<Shape><Appearance><RenderedTexture width='64'><Background/></RenderedTexture></Appearance></Shape>"
    scene = read(tmp_path, f"<X3D version='4.1'><Scene><EnvironmentLight/>{shape}{picture}</Scene></X3D>")
    assert not messages(scene)
    assert scene.find("PhysicalMaterial").extensions[0].sheenColor == (1, 1, 0)
    assert types(scene.find("RenderedTexture").children) == ["Background"]
    save(scene, tmp_path / "out.x3dv")
    again = load(tmp_path / "out.x3dv")
    assert (again.version, graph(again)) == ("4.1", graph(scene))
