"""Compiles a loop's text, once in a process, however many aggregators or tasks have that text."""

import ctypes
from functools import lru_cache

import llvmlite.binding as llvm
from numba.core.compiler_lock import global_compiler_lock

# A call through this releases the GIL.
_LOOP = ctypes.CFUNCTYPE(
    ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64, ctypes.c_void_p
)


class MachineCode:
    """The code is freed with this object."""

    def __init__(self, text: str) -> None:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
            llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten(), jit=True
        )
        module = llvm.parse_assembly(text)
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
        passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(2))
        passes.getModulePassManager().run(module, passes)
        self._engine = llvm.create_mcjit_compiler(module, machine)
        self._engine.finalize_object()
        self.address: int = self._engine.get_function_address("loop")
        self.run = _LOOP(self.address)


_cached = lru_cache(maxsize=256)(MachineCode)


def machine_code(text: str) -> MachineCode:
    with global_compiler_lock:
        return _cached(text)
