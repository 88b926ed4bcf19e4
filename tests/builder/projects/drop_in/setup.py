from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

options = {}
extensions = [CUDAExtension("pkg._C", ["src/module.cpp", "src/kernel.cu"], **options)]
commands = {"build_ext": BuildExtension}

setup(name="pkg", version="1", packages=["pkg"], ext_modules=extensions, cmdclass=commands)
