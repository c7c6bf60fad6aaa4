namespace geometry {
struct Point {
    int x, y;
    int dot(const Point &other, Point &&spare, int Point::*axis, int (Point::*method)(int));
};

int Point::dot(const Point &other, Point &&spare, int Point::*axis, int (Point::*method)(int)) {
    bool same = this == &other;
    return same ? spare.*axis : x * other.x;
}
}

int main() {
    geometry::Point point{1, 2};
    return point.dot(point, {3, 4}, &geometry::Point::y, nullptr);
}
