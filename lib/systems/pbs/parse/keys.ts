const SPACE = 32;
const EQUALS = 61;
const KEY = /^[A-Za-z_][\w.-]*$/;
const KEYS_REMEMBERED = 2000;
const FOLLOWERS_REMEMBERED = 6;

/** The key of an attribute. A server writes its keys in a fixed order, so each learns which ones follow it. */
export class Key {
  /** With the `=`. */
  readonly length: number;
  readonly followers: Key[] = [];
  /** The text and its `=`, four bytes to a number. The last four may overlap those before. */
  private readonly words: number[] = [];

  /** `index` is its place among the keys that were asked for, or -1. */
  constructor(
    readonly name: string,
    readonly index: number,
  ) {
    const bytes = Buffer.from(`${name}=`);
    this.length = bytes.length;
    for (let at = 0; at < this.length && this.length >= 4; at += 4) {
      this.words.push(bytes.readInt32LE(Math.min(at, this.length - 4)));
    }
  }

  /** Never true of a key that is shorter than one word. */
  isAt(view: DataView, from: number, to: number): boolean {
    const { words, length } = this;
    const last = words.length - 1;
    if (last < 0 || from + length > to || view.getInt32(from + length - 4, true) !== words[last]) return false;
    for (let word = 0; word < last; word++) if (view.getInt32(from + word * 4, true) !== words[word]) return false;
    return true;
  }
}

export class Keys {
  /** Stands before a message's first key. */
  readonly start = new Key("", -1);
  private readonly known = new Map<string, Key>();

  constructor(private readonly wanted: readonly string[]) {}

  /** The key at `from`, if there is one. Guessing it from the one before is several times faster than reading it. */
  at(bytes: Buffer, view: DataView, from: number, to: number, before: Key): Key | undefined {
    const { followers } = before;
    for (let guess = 0; guess < followers.length; guess++) {
      const key = followers[guess] as Key;
      if (key.isAt(view, from, to)) return key;
    }
    return this.read(bytes, from, to, followers);
  }

  private read(bytes: Buffer, from: number, to: number, followers: Key[]): Key | undefined {
    let end = from;
    while (end < to && bytes[end] !== SPACE && bytes[end] !== EQUALS) end++;
    if (end === to || bytes[end] !== EQUALS) return undefined;
    const name = bytes.toString("latin1", from, end);
    let key = this.known.get(name);
    if (!key) {
      if (!KEY.test(name)) return undefined;
      key = new Key(name, this.wanted.indexOf(name));
      if (this.known.size >= KEYS_REMEMBERED || name.length > 200) return key;
      this.known.set(name, key);
    }
    if (!followers.includes(key) && followers.push(key) > FOLLOWERS_REMEMBERED) followers.shift();
    return key;
  }
}
