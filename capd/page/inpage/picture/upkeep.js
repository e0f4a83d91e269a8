// What `hide` and `uncover`, where they are on, must do once more just before a picture.

const upkeep = { hide() {}, uncover() {} };

module.exports = { upkeep };
