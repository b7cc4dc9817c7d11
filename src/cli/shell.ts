/** A word as a POSIX shell needs it. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** A path as an argument of ours, where a leading dash would make it a flag. */
export function pathWord(path: string): string {
  return shellWord(/^-./.test(path) ? `./${path}` : path);
}
