import ctypes
import subprocess
import sys

from evolarium.compiler.intrinsics import add_shared, peek, peek_shared, poke
from evolarium.compiler.kernels import kernel

WITHOUT_NUMBA = """
import sys
sys.modules["numba"] = sys.modules["llvmlite"] = None
import evolarium
try:
    evolarium.make("origins").run(1)
except evolarium.EvolariumError as error:
    print(error)
"""


def test_the_package_imports_with_no_numba_and_says_what_is_missing():
    output = subprocess.check_output([sys.executable, "-c", WITHOUT_NUMBA], text=True, timeout=120)
    assert "needs Numba, which is not installed" in output


@kernel
def shuffle_words(address):
    poke(address + 8, peek(address) * 2)
    return add_shared(address, 5), peek_shared(address)


def test_words_in_memory_mean_the_same_compiled_and_plain():
    for function in (shuffle_words, shuffle_words.py_func):
        words = (ctypes.c_int64 * 2)(-7, 0)
        assert function(ctypes.addressof(words)) == (-7, -2)
        assert list(words) == [-2, -14]
