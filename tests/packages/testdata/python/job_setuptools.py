from distutils.util import strtobool
from distutils.version import LooseVersion

import setuptools

print(strtobool("yes"), LooseVersion("1.10") > LooseVersion("1.9"))
print(setuptools.find_packages(__file__.rpartition("/")[0] + "/src"))
