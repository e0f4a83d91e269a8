// Where a child frame is shown, or null if it has gone.
// Uses geometry.js.
({ owners }, frameId) => owners.has(frameId) ? windowOf(owners.get(frameId)) : null
