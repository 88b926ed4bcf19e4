from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class Stamping(build_ext):
    def build_extension(self, ext: Extension) -> None:
        ext.define_macros.append(("STAMP", "7"))
        super().build_extension(ext)


setup(ext_modules=[Extension("demo.plain", ["src/plain.c"])], cmdclass={"build_ext": Stamping})
