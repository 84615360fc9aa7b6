"""Writes the code blocks of the pages named as arguments to shown.cpp, shown.c and shown.f90, each in a function.

A block of c++ whose first line names a file is written whole, under that name.
"""

import re
import sys
from pathlib import Path

C_START = """#include <lacuna/lacuna.h>
#include <stddef.h>
#include <stdio.h>
int32_t n, nnz, *offsets, *columns;
double *values, *b, *x;
lacuna_matrix* A;
lacuna_solver* solver;
int apply_stencil(void* context, lacuna_array from, lacuna_array to) { return context != from.data && to.size > 0; }
int main(void) { return 0; }
"""
FORTRAN_START = """module given
  integer :: n, status
  integer, allocatable :: offsets(:), columns(:)
  double precision, allocatable :: values(:), b(:), x(:)
end module
program shown
end program
"""


def blocks(page, language):
    """The first line's number and the text of each block."""
    text = page.read_text(encoding="utf-8")
    for block in re.finditer(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL):
        yield text.count("\n", 0, block.start(1)) + 1, block.group(1)


def source(pages, language, start, wrap):
    shown = [(page, line, code) for page in pages for line, code in blocks(page, language)]
    if not shown:
        sys.exit(f"the pages have no block of {language}")
    return start + "".join(
        wrap(f"block{i}", f'#line {line} "{page}"\n', code) for i, (page, line, code) in enumerate(shown)
    )


# A header that a block includes is in already, so the line does nothing where it stands.
def in_cpp(name, place, code):
    return f"struct {name} : Given {{ void run(); }};\nvoid {name}::run() {{\n{place}{code}}}\n"


def in_c(name, place, code):
    return f"void {name}(void) {{\n{place}{code}}}\n"


def in_fortran(name, _place, code):
    return f"subroutine {name}\nuse given\n{code}end subroutine\n"


if __name__ == "__main__":
    given = [Path(argument) for argument in sys.argv[1:]]
    Path("shown.cpp").write_text(source(given, "cpp", '#include "given.hpp"\nint main() {}\n', in_cpp), "utf-8")
    for _, whole in (block for page in given for block in blocks(page, r"c\+\+")):
        if named := re.match(r"// (\S+\.[ch]pp)\n", whole):
            Path(named.group(1)).parent.mkdir(parents=True, exist_ok=True)
            Path(named.group(1)).write_text(whole, "utf-8")
    Path("shown.c").write_text(source(given, "c", C_START, in_c), "utf-8")
    Path("shown.f90").write_text(source(given, "fortran", FORTRAN_START, in_fortran), "utf-8")
