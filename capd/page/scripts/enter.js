// Sets up a frame's stage for a picture. Scripts that are given an element find it as `capdStage`.
// Uses stage.js.
() => globalThis.capdStage = makeStage()
