// What leaf.vert tells leaf.geom about one leaf.

struct Leaf {
    vec3 position;  // of its middle
    vec3 root;      // of its tree
    vec3 along;     // from its stem to its tip. It is 0 if the leaf is not to be drawn
    vec3 normal;
    vec3 outward;   // the direction out of the crown
    vec3 color;
    float openness;  // the fraction of the sky that the other leaves leave it
};
