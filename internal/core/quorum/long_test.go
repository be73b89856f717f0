//go:build long

package quorum

const chaosSeeds = 2000
