# shellcheck shell=bash disable=SC2154
# The Python that the package is built for and run with. Sourced by build.sh.

python_environment=$deps/python
python=${LACUNA_PYTHON:-$python_environment/bin/python}

# Once there is such a Python, the presets for users build the package too.
has_python() { [[ -n ${LACUNA_PYTHON:-} || -f $python_environment/requirements.txt ]] && [[ $preset == openmp* || $preset == cuda* ]]; }

# Makes an environment of its own, unless the user has named a Python.
set_up_python() {
  local requirements=$root/scripts/lib/python-requirements.txt
  [[ -z ${LACUNA_PYTHON:-} ]] || return 0
  ! cmp -s "$requirements" "$python_environment/requirements.txt" || return 0
  install_packages python3-dev python3-venv
  say "installing NumPy, SciPy and what the example needs into .deps/python"
  python3 -m venv "$python_environment" || fail "python3 cannot make an environment; set LACUNA_PYTHON to one."
  "$python" -m pip install --quiet --requirement "$requirements" || fail "pip failed; its reason is above."
  cp "$requirements" "$python_environment/requirements.txt"
}
