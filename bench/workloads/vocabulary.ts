/** The strings of generated records. Each list has its most common values first, for `Random.skewed`. */
import { Random } from "./random.ts";

const random = new Random(20270104);

function many(count: number, item: () => string): string[] {
  return random.list(count, count, item);
}

function capitalized(word: string): string {
  return word[0].toUpperCase() + word.slice(1);
}

const SYLLABLES = many(
  300,
  () => random.pick([..."bcdfghklmnprstvw"]) + random.pick([..."aeiou"]) + random.text(0, 1, [..."lnrst"]),
);

export const WORDS = many(5000, () => random.text(1, 3, SYLLABLES));

export const COUNTRIES = `US IN BR DE GB JP FR ID MX CA IT ES KR TR AU NL PL PH VN NG AR TH SE EG
  CO ZA PK CH BE MY UA AT SA CL RO NO DK PT CZ IE FI IL NZ HU GR SG PE KE`.split(/\s+/);

export const CITIES = many(2000, () => capitalized(random.text(2, 4, SYLLABLES)));

const GIVEN_NAMES = many(1000, () => capitalized(random.text(2, 2, SYLLABLES)));
const SURNAMES = many(10_000, () => capitalized(random.text(2, 3, SYLLABLES)));

export const PEOPLE = many(50_000, () => `${random.skewed(GIVEN_NAMES)} ${random.skewed(SURNAMES)}`);

const HOSTS = many(20, () => `${random.pick(["www", "shop", "api", "m"])}.${random.pick(WORDS)}.com`);

export const URLS = many(20_000, () => {
  const path = random.list(1, 4, () => random.skewed(WORDS)).join("/");
  return `https://${random.skewed(HOSTS)}/${path}${random.chance(0.4) ? `/${random.between(1, 999_999)}` : ""}`;
});

const PLATFORMS = [
  "Windows NT 10.0; Win64; x64",
  "Linux; Android 14; K",
  "iPhone; CPU iPhone OS 17_5 like Mac OS X",
  "Macintosh; Intel Mac OS X 10_15_7",
  "X11; Linux x86_64",
];

export const USER_AGENTS = many(3000, () => {
  const version = `${140 - random.logUniform(40)}.0.${random.between(5000, 7000)}.${random.between(0, 200)}`;
  return `Mozilla/5.0 (${random.skewed(PLATFORMS)}) ${random.skewed(["Chrome", "Safari", "Edg", "Firefox"])}/${version}`;
});

export const PRODUCTS = many(10_000, () => capitalized(random.list(2, 4, () => random.skewed(WORDS)).join(" ")));
