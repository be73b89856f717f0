//go:build !long

package quorum

const chaosSeeds = 40
