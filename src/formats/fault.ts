/** What is wrong with some bytes of a table. Its message is a clause, to which whoever catches it adds the place. */
export class Fault extends Error {}
