"""A quicker way through numba's compiler. It is the only code that uses numba's private names.

`compiling.py` imports this module only on the versions of numba that it was tested with.

An *entry* is a kernel that Python calls, and a *callee* is one that another kernel calls. numba
optimises each callee and turns it into machine code, then links the callee's source into the entry
and does both again. Here both happen once, in the entry, which saves about a third of the time.
"""

import threading
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress
from types import SimpleNamespace
from typing import Any

import numba
from llvmlite import binding
from numba.core import errors, event, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


def entry(
    function: Callable[..., Any], options: Mapping[str, Any], load: Callable[..., Any]
) -> Any:
    """The dispatcher through which Python calls `function`. See `compiling.entry`."""
    dispatcher = _jit(function, options)
    with suppress(RuntimeError):  # no folder can be written, so compile on every run
        dispatcher.enable_caching()
    compile_for = dispatcher.compile

    def load_or_compile(signature: Any, on_progress: Callable[[], None]) -> Any:
        with _before_each_pass(on_progress):
            try:
                return compile_for(signature)
            except errors.NumbaError:
                raise
            except Exception:  # a damaged cache can raise anything, and so can a full disk
                with suppress(OSError):
                    dispatcher._cache.flush()
                    compile_for(signature)
                dispatcher._cache.disable()
                return compile_for(signature)

    # The dispatcher calls this method whenever it meets new types of arguments.
    dispatcher.compile = lambda signature: load(load_or_compile, signature)
    return dispatcher


def callee(function: Callable[..., Any], options: Mapping[str, Any]) -> Any:
    """The dispatcher through which kernels call `function`. Python cannot call it."""
    dispatcher = _jit(function, options, no_cpython_wrapper=True)  # much quicker to compile
    template_for = dispatcher.get_call_template

    def widened_template_for(arguments: Any, keywords: Any) -> Any:
        return template_for([_widened(argument) for argument in arguments], keywords)

    dispatcher.get_call_template = widened_template_for
    return dispatcher


def allow_inlining(kernel_class: Any) -> None:
    """Let numba honour `inline="always"` on a kernel.

    Its inliner takes any object for a dispatcher that has `py_func` and `targetoptions`.
    """
    kernel_class.targetoptions = property(lambda kernel: _target_options(kernel.options))


def _jit(function: Callable[..., Any], options: Mapping[str, Any], **more: Any) -> Any:
    options = _target_options(options) | more
    options |= {"no_cfunc_wrapper": True, "pipeline_class": _Pipeline}
    return numba.njit(**options)(function)


def _target_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """A kernel's options under numba's names. `_nrt` is numba's reference counting."""
    return {"_nrt" if name == "allocates" else name: value for name, value in options.items()}


def _widened(argument_type: Any) -> Any:
    """The general form of a type, lest a callee be compiled for each constant and each width."""
    is_signed = isinstance(argument_type, types.Integer) and vars(argument_type)["signed"]
    return types.int64 if is_signed else types.unliteral(argument_type)


class _EntryLibrary(JITCodeLibrary):
    """The code of an entry, with that of all its callees linked in."""

    def _optimize_functions(self, ll_module: Any) -> None:
        """Skip functions that are merely declared, for which numba would set up its passes too."""
        codegen: Any = self._codegen
        ll_module.data_layout = codegen._data_layout
        bodies = [function for function in ll_module.functions if not function.is_declaration]
        super()._optimize_functions(SimpleNamespace(functions=bodies))

    def _optimize_final_module(self) -> None:
        """Make callees private, so that LLVM may drop their unused arguments or inline them."""
        for function in self._final_module.functions:
            if function.linkage == binding.Linkage.linkonce_odr:
                function.linkage = binding.Linkage.internal
        super()._optimize_final_module()


class _CalleeLibrary(_EntryLibrary):
    """The code of a callee, which stays LLVM source until an entry links it in."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        """Emit only the variables that hold environments. numba looks up no other symbol."""
        whole = self._final_module
        shared = [
            str(variable)
            for variable in whole.global_variables
            if variable.linkage == binding.Linkage.common
        ]
        self._final_module = binding.parse_assembly("\n".join(shared))
        super()._finalize_final_module()
        self._final_module = whole


class _Pipeline(Compiler):
    """numba's own pipeline, but writing into the libraries above."""

    def compile_extra(self, func: Any) -> Any:
        state: Any = self.state
        library = _CalleeLibrary if state.flags.no_cpython_wrapper else _EntryLibrary
        state.library = library(state.targetctx.codegen(), func.__qualname__)
        state.library.enable_object_caching()
        return super().compile_extra(func)


def _before_each_pass(call: Callable[[], None]) -> AbstractContextManager[object]:
    """A context in which `call` precedes each compiler pass that this thread runs."""
    thread = threading.get_ident()

    class Watcher(event.Listener):
        def on_start(self, event: object) -> None:
            if threading.get_ident() == thread:
                call()

        def on_end(self, event: object) -> None:
            pass

    return event.install_listener("numba:run_pass", Watcher())
