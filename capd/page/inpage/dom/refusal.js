// What a module throws when the user's input is at fault. Any other exception is a fault of capd's.

class Refusal extends Error {}

module.exports = { Refusal };
