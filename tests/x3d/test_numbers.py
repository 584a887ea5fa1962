import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.x3d_files import classic, load, messages, read, xml
from x3drt import Scene
from x3drt.components.core import MetadataDouble, MetadataFloat, MetadataInteger
from x3drt.formats.number_kernel import read_numbers
from x3drt.formats.x3d.writing import write_x3d

WORDS = st.from_regex(r"[-+]?([0-9]{1,9}\.?[0-9]{0,10}|\.[0-9]{1,12})([eE][-+]?[0-2]?[0-9])?", fullmatch=True)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(
    st.lists(WORDS | st.text("0123456789+-.ex", min_size=1, max_size=4), max_size=3),
    st.sampled_from([" ", ",", ", \n"]),
)
def test_the_kernel_gives_the_bits_that_numpy_gives_or_nothing(words, gap):
    for dtype in (np.int32, np.float32, np.float64):
        numbers = read_numbers(gap.join(words).encode(), dtype)
        if numbers is not None:
            assert numbers.tobytes() == np.array(words, dtype).tobytes()


def test_the_kernel_takes_what_exporters_write():
    text = b" -1.5e-3,+2 .25\t7. 0.10000000149011612\r\n"
    assert read_numbers(text, np.float32).tolist() == np.float32([-1.5e-3, 2, 0.25, 7, 0.1]).tolist()
    assert read_numbers(b"0 -1, 2147483647", np.int32).tolist() == [0, -1, 2**31 - 1]


@pytest.mark.parametrize("suffix", [".x3d", ".x3dv", ".x3dj"])
@pytest.mark.parametrize("count", [20_000, 250_000])
def test_long_lists_keep_their_last_bit(tmp_path, suffix, count):
    random = np.random.default_rng(1)
    bits = random.integers(0, 2**32, count, np.uint32).view(np.float32)
    nodes = [MetadataFloat(value=bits[np.isfinite(bits)]), MetadataFloat(value=random.normal(size=count))]
    nodes += [MetadataDouble(value=random.normal(size=count // 9)), MetadataInteger(value=bits.view(np.int32))]
    write_x3d(Scene(nodes), tmp_path / f"a{suffix}")
    again = load(tmp_path / f"a{suffix}").nodes
    assert [node.value.tobytes() for node in again] == [node.value.tobytes() for node in nodes]


def test_short_decimals_stay_short(tmp_path):
    write_x3d(Scene([MetadataFloat(value=[0.1, 3, 1e-5] * 100), MetadataFloat(value=[0.3])]), tmp_path / "a.x3d")
    text = (tmp_path / "a.x3d").read_text()
    assert 'value="0.1 3 0.00001 0.1 ' in text and 'value="0.3"' in text


NUMBERS = "1, 2,\n" * 30_000


@pytest.mark.parametrize(
    "text",
    [
        classic(f'MetadataInteger {{ value [{NUMBERS}] }} Script {{ url "ecmascript:a=[{NUMBERS}];" }} Bad {{ }}'),
        xml(f'\n\n<MetadataInteger value="{NUMBERS}"/><Script><![CDATA[a="{NUMBERS}";]]></Script><Bad/>'),
    ],
    ids=["classic", "xml"],
)
def test_long_lists_keep_lines_and_source_text_intact(tmp_path, text):
    scene = read(tmp_path, text)
    assert scene.nodes[0].value.tolist() == [1, 2] * 30_000
    assert scene.nodes[1].url[0][len("ecmascript:a=[") : -2] == NUMBERS
    assert (messages(scene), scene.nodes[2].source_line) == (["unknown node Bad"], 60_003)


def test_a_fault_in_a_long_list_is_reported(tmp_path):
    scene = read(tmp_path, classic(f"MetadataFloat {{ value [{NUMBERS} 1.2.3 {NUMBERS}] }}"))
    assert messages(scene) == ["MetadataFloat.value is MFFloat: expected a number, not '1.2.3'"]


def test_a_small_file_does_not_load_numba(tmp_path):
    read(tmp_path, classic(f"MetadataFloat {{ value [{NUMBERS}] }}"))
    script = "import sys, x3drt; x3drt.load('scene.x3d'); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0
