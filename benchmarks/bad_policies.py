"""Allocation policies that are random or as bad as can be, as ONNX models for the daemon to run."""

import onnx
import onnx.parser

# Columns of Choices: the task or kind of split, the spill weight, and the gain.
_KIND, _WEIGHT, _GAIN = 0, 2, 5
# For each policy, the outputs that are not pure noise.
_POLICIES = {
    "random": {},
    "mostly-colour": {"task": "Sub(loud, kind)"},
    "always-split": {"task": "Sub(noise, from_split)"},
    "always-spill": {"task": "Identity(kind)"},
    "worst-first": {"pick": "Neg(weight)", "task": "Neg(kind)", "colour": "Sub(noise, gain)"},
}
NAMES = list(_POLICIES)


def bad_policy(name: str, seed: int) -> bytes:
    """Its noise is a hash of the seed, the step and the row, so an episode can be replayed."""
    outputs = (
        dict.fromkeys(["pick", "task", "colour", "split"], "Identity(noise)") | _POLICIES[name]
    )
    declared = ", ".join(f"double[N] {each}" for each in outputs)
    model = onnx.parser.parse_model(f"""
        <ir_version: 8, opset_import: ["" : 17]>
        policy (double[N, 9] Choices, double step) => ({declared})
        <int64 zero = {{0}}, int64 k = {{{_KIND}}}, int64 w = {{{_WEIGHT}}},
         int64 g = {{{_GAIN}}}, double one = {{1}}, double two = {{2}},
         double large = {{9973.31}}, double seed = {{{seed + 0.37}}}> {{
            kind = Gather <axis = 1> (Choices, k)
            weight = Gather <axis = 1> (Choices, w)
            gain = Gather <axis = 1> (Choices, g)
            zeros = Sub(kind, kind)
            ones = Add(zeros, one)
            row = CumSum(ones, zero)
            time = Add(step, seed)
            place = Add(row, seed)
            mixed = Mul(time, place)
            wave = Sin(mixed)
            stretched = Mul(wave, large)
            whole = Floor(stretched)
            noise = Sub(stretched, whole)
            loud = Mul(noise, two)
            offset = Sub(kind, one)
            from_split = Abs(offset)
            {" ".join(f"{phase} = {node}" for phase, node in outputs.items())}
        }}""")
    onnx.helper.set_model_props(model, {"optgym.version": "1", "optgym.env": "llvm-regalloc"})
    return bytes(model.SerializeToString())
