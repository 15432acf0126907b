// Empty is the yardstick for start-up: a Go program that does nothing.
package main

func main() {}
