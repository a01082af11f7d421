// The query language. Must agree with `search/query.py`.
/**
 * Words in a row, or with `field` a filter.
 * @typedef {{words: string[], forms: string[], field: string, keys: string[], prefix: boolean,
 *   negated: boolean, typed: string}} Term `typed` is empty if the query only implies it.
 */
class Query {
  /**
   * @param {string} text
   * @param {Words} language
   */
  constructor(text, language) {
    this.text = text;
    this.language = language;
    /** @type {Term[][]} All must hold; one holds if any of its terms does. */
    this.clauses = [];
    let either = false;
    for (const match of text.matchAll(new RegExp(language.rules.term, "gu"))) {
      const term = match[0] === "OR" ? null : this.term(match);
      if (match[0] === "OR") either = this.clauses.length > 0;
      if (!term) continue;
      this.clauses.push([...((either && this.clauses.pop()) || []), term]);
      either = false;
    }
    this.clauses = this.withFiltersMerged();
    this.terms = this.clauses.flat();
    const { mostTerms } = language.rules;
    if (this.terms.length > mostTerms)
      throw new Error(`A query may have up to ${mostTerms} terms.`);
    /** The terms that a hit is ranked by. */
    this.sought = this.terms.filter(Query.isSought);
    this.needsWords = this.clauses.some((clause) => clause.every(Query.isSought));
    this.phrase = this.impliedPhrase();
    if (!this.reachesBeyondLines()) {
      for (const kind of language.rules.besideTheLines) {
        const without = /** @type {Term} */ (this.term(["", "-", "kind", kind]));
        this.clauses.push([without]);
        this.terms.push(without);
      }
    }
  }

  /**
   * The query's text without the terms that `drop` picks.
   * @param {(term: Term) => boolean} drop
   */
  without(drop) {
    const pattern = new RegExp(this.language.rules.term, "gu");
    /** @type {string[]} */
    const kept = [];
    let dropsOr = false;
    for (const match of this.text.matchAll(pattern)) {
      const term = match[0] === "OR" ? null : this.term(match);
      if (term && drop(term)) {
        // An OR beside it goes too, or it would join the terms on either side.
        dropsOr = kept.at(-1) !== "OR";
        if (!dropsOr) kept.pop();
      } else {
        if (match[0] !== "OR" || !dropsOr) kept.push(match[0]);
        dropsOr = false;
      }
    }
    return kept.join(" ");
  }

  /** Filters alone count lines, and neither reasoning nor an interview is one. */
  reachesBeyondLines() {
    const { besideTheLines } = this.language.rules;
    const isNamed = this.terms.some(
      (term) => term.field === "kind" && term.keys.some((key) => besideTheLines.includes(key)),
    );
    return !this.terms.length || isNamed || this.sought.length > 0;
  }

  /** @param {Term} term */
  static isSought(term) {
    return !term.field && !term.negated;
  }

  /**
   * @param {RegExpMatchArray} match
   * @returns {Term | null}
   */
  term([typed, minus, name = "", quoted, bare]) {
    const value = bare || quoted || "";
    const term = {
      words: [],
      forms: [],
      field: "",
      keys: [],
      prefix: !!bare?.endsWith("*"),
      negated: !!minus,
      typed,
    };
    const field = name.toLowerCase();
    if (Object.hasOwn(this.language.rules.fields, field))
      return { ...term, field, keys: this.keys(field, value) };
    const spelt = this.language.in(`${name} ${value}`);
    const words = spelt.length ? spelt : this.language.tokens(value);
    const widened = bare !== undefined && words.length === 1 && !term.prefix;
    return words.length
      ? { ...term, words, forms: widened ? this.language.forms(words[0]) : [] }
      : null;
  }

  /**
   * @param {string} field
   * @param {string} value
   */
  keys(field, value) {
    const span = /^([0-9]{1,9})(?:(?:-|\.\.)([0-9]{1,9}))?$/.exec(value);
    if (field !== "day" || !span) return [this.language.key(value)];
    const length = Math.min(
      Number(span[2] ?? span[1]) - Number(span[1]) + 1,
      this.language.rules.mostDays,
    );
    return Array.from({ length }, (_, offset) => String(Number(span[1]) + offset));
  }

  /** `lab:a lab:b` means either. */
  withFiltersMerged() {
    /** @type {Map<string | number, Term[]>} */
    const merged = new Map();
    this.clauses.forEach((clause, index) => {
      const [field, ...others] = new Set(clause.map((term) => (term.negated ? "" : term.field)));
      const hasOneValue = field && !this.language.rules.manyValued.includes(field);
      const key = hasOneValue && !others.length ? field : index;
      merged.set(key, [...(merged.get(key) ?? []), ...clause]);
    });
    return [...merged.values()];
  }

  /** @returns {Term | null} */
  impliedPhrase() {
    const { sought } = this;
    const alternatives = this.clauses.some(
      (clause) => clause.length > 1 && clause.some(Query.isSought),
    );
    if (
      alternatives ||
      sought.length < 2 ||
      sought.length > this.language.rules.longestImpliedPhrase
    )
      return null;
    return { ...sought[sought.length - 1], words: sought.flatMap((term) => term.words), forms: [] };
  }
}
