from engine_ext.bindings.values import PackedHands

class Recorder:
    def take(self) -> PackedHands: ...
